package bind

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// shareOut returns the directive that a line gives to each of its kernels. If the line names
// parameters, a kernel gets only the names that it has, and is left out if it has none.
func (d FileDirective) shareOut(kernels []*clc.Kernel, faults *Faults) map[*clc.Kernel]clc.Directive {
	shares := map[*clc.Kernel]clc.Directive{}
	words := describe.Words(d.Directive)
	if !describe.NamesParams(d.Name) || len(words) == 0 {
		for _, k := range kernels {
			shares[k] = d.Directive
		}
		return shares
	}
	hasPattern := slices.ContainsFunc(words, describe.IsPattern) ||
		slices.ContainsFunc(d.kernels.rules, func(r *rule) bool { return describe.IsPattern(r.pattern) })
	wordsOf := map[*clc.Kernel][]string{}
	for _, word := range words {
		takers := slices.DeleteFunc(slices.Clone(kernels), func(k *clc.Kernel) bool { return len(describe.Select(k, d.Name, word)) == 0 })
		if len(takers) == 0 && !hasPattern {
			takers = kernels // Each of them will say what is wrong with it.
		}
		for _, k := range takers {
			wordsOf[k] = append(wordsOf[k], word)
		}
	}
	if len(wordsOf) == 0 && len(kernels) > 0 {
		faults.At(d.ArgsPos, "%s matches no parameter that can be %s%s", strings.Join(words, ", "), describe.Participle(d.Name), suggest.Param(words[0], paramNames(kernels)))
	}
	for k, words := range wordsOf {
		share := d.Directive
		share.Args = strings.Join(words, ", ")
		shares[k] = share
	}
	return shares
}

func paramNames(kernels []*clc.Kernel) (names []string) {
	for _, k := range kernels {
		for _, p := range k.Params {
			names = append(names, p.Name)
		}
	}
	return names
}
