package oracle

import (
	"fmt"
	"strings"
)

const (
	maxFlows    = 8
	maxSrcIndex = 200
)

// flatID numbers the work-items from 0.
const flatID = "get_global_id(0) - get_global_offset(0) + get_global_size(0) * (get_global_id(1) - get_global_offset(1) + " +
	"get_global_size(1) * (get_global_id(2) - get_global_offset(2)))"

// In the statements of a flow, $I is an index, $C a condition, $N a small count,
// and $O where the work-item's results go.
var (
	flowLoads = []string{
		"x = src[$I];", "x = src[$I];", "x = src[$I]; y = src[$I + 1];",
		"q = vload4($I, src); x = q.x;", "q = vload4(0, src + $I); x = q.y + q.z;", "q.xyz = vload3($I, src); x = q.z;",
		"q = ((global const uint4 *)src)[$I]; x = q.x;", "x = ((global const pair *)src)[$I].first;",
		"{ pair both = ((global const pair *)src)[$I]; x = both.first; y = both.second; }",
		"x = src[0]; for (int i = 0; i < $N; i++) { y += x; x = src[i + 1]; } x = y;",
		"for (int i = 0; i <= $N; i++) { x += y; y = src[i]; }",
		"for (int i = 0; i <= $N; i++) { y = src[$I + i]; x += i < $N ? y : 0; }",
		"for (int i = 0; i <= $N; i++) x += src[i] * (i != 3 && $C);",
		"for (int i = 0; i < 3; i++) for (int j = 0; j < $N; j++) { if (!j) x = 0; x += src[$N - j + 2 - i]; }",
		"for (int i = 0; i <= $N; i++) { y = src[i]; if (i > 2 && $C) return; x += y; }",
		"for (int i = $N; i >= 0; i--) x = src[i];",
		"for (int i = 0; i <= $N; i++) { y = src[i]; if (i == $N) break; x += y; }",
		"for (int i = 0; i <= $N; i++) { y = src[i]; if (i & 1) continue; x += y; }",
	}
	flowSteps = []string{
		"x = $C ? x : 0;", "x = $C ? y : x;", "x = select(0u, x, $C);", "x = select(x, y, $C);", "if $C x = 0;", "if $C x = y;",
		"x &= $C ? ~0u : 0u;", "x &= -(uint)$C;", "x |= -(uint)$C;", "x *= $C;", "x = bitselect(0u, x, -(uint)$C);", "x &= $N;", "x *= $N;",
		"x = keep_if(x, $C);", "x = second_of(x, y);", "if $C clear(&x);", "*($C ? &x : &y) = 0;", "x = (x, y);",
		"x += y;", "x = x * 3 + 1;", "y = x;", "x = 7;", "x = x / ($N + 1u);", "x %= $N + 1u;", "x = min(x, (uint)$N);",
		"x = (uchar)(x << ($N & 8));", "x = x >> 16 >> ($N & 16);", "x = (x & 0xff) & ($N << 6);", "x -= $C ? x : 0;", "x = $C && x;",
		"x = (uint)((float)(x & 255) * (float)$C);", "x = (uint)mix(1.0f, (float)(x & 255), (float)$C);", "x = mul24(x & 255, (uint)$C);",
		"{ uint both[2] = {x, y}; x = both[$C]; }", "{ pair both = {x, y}; if $C both.first = 0; x = both.first; }",
		"for (int i = 0; i < $N; i++) x = i;", "switch ($N) { case 1: x = 0; case 2: break; default: x = y; }",
		"q.w = 0;", "if $C q.zw = 0;", "q = q.wzyx;", "x = q.x;", "x = q.x + q.y + q.z + q.w;", "q = (uint4)(q.lo, x, y);",
		"q = select(q, (uint4)0, (int4)(0, 1, 2, 3) >= (int)$N);", "q &= (uint4)(~0u, ~0u, 0, 0);", "q *= (uint4)(1, $C, $C, 0);",
		"q = shuffle(q, (uint4)(0, 0, 1, 1));", "x = (uint)dot(convert_float4(q & 255), (float4)(1, 1, 0, 0));",
		"x = clamp(x, 3u, (uint)max($N, 3));", "x = max(x, -(uint)$C);", "x ^= $C ? x : y;", "x += (y - x) * $C;", "q -= $C ? q : (uint4)1;",
		"x = (uint)((float)(x & 255) * step((float)$N, 3.0f));", "x = (uint)fma((float)(x & 255), (float)$N, 1.0f);",
		"x = (uint)pown((float)(x & 7), $N & 1);", "x = x * $N * $C + y;", "x = x & y & $N;", "x = (x | y) * $C;",
		"for (int i = 0; i < $N; i++) { x = y; y = 0; }", "for (int i = 0; i < $N; i++) x *= i != 2;",
		"do { if $C break; x = 0; } while (0);", "if $C return;",
	}
	flowStores = []string{
		"sink[$O] += x;", "sink[$O] += x;", "if $C sink[$O] += x;", "atomic_add(sink + $O, x);", "sink[$O] += $C ? x : y;",
		"for (int i = 0; i < $N; i++) sink[$O] += x;",
		"vstore4(vload4(0, sink + $O) + q, 0, sink + $O);", "vstore2(vload2(0, sink + $O) + q.lo, 0, sink + $O);",
	}
	// These would overwrite their own result in a loop.
	flowSingleStores = []string{
		"sink[$O] = x;", "if $C sink[$O] = x;", "vstore4(q, 0, sink + $O);", "vstore3(q.xyz, 0, sink + $O);",
		"sink[$O] = x; if $C sink[$O] = 0;",
	}
)

// flow writes a block that reads src, may discard what it read, and stores the rest
// in a part of sink that is the work-item's own.
func (g *generator) flow() {
	if g.inHelper || g.flows == maxFlows {
		g.access()
		return
	}
	outer := g.scope
	g.open("{ uint x = 0, y = 0; uint4 q = 0; size_t own = 4 * (%d + %s);", g.flows*maxWorkItems, flatID)
	g.flows++
	index := g.limited(g.index(), 0, maxSrcIndex)
	g.compared = append(g.compared, index)
	write := func(statements []string) {
		condition := g.condition(g.IntN(2)).text
		if g.chance(50) {
			condition = fmt.Sprintf("(%s %s %s)", index, pick(g, "<", "<", ">="), g.scalar())
		}
		// A count is not from memory: the check takes no buffer's contents for a mask.
		count := g.limited(pick(g, g.scalar(), g.scalar(), g.workItemCall()), 0, maxTrips).cast(integer)
		g.line("%s", strings.NewReplacer("$I", index.text, "$C", condition, "$N", count.text, "$O", "own").Replace(pick(g, statements...)))
	}
	write(flowLoads)
	for range g.IntN(4) {
		write(flowSteps)
	}
	if g.loops == 0 && g.chance(40) {
		write(flowSingleStores)
	} else {
		write(flowStores)
	}
	g.close("}")
	g.scope = outer
}
