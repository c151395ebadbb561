// Package loads tells whether a kernel's inputs, the buffers that it only reads, should say restrict.
//
// A GPU's compiler reads such an input through a cache that does not see the kernel's own stores,
// and so may load it early. That pays in a loop that stores as it goes, and costs a few percent in
// a stencil. It is also a hazard. NVIDIA's compiler merges the two loads of "c ? in[i] : out[i]" into
// one, sends that through the cache, and so reads an old value of out[i].
package loads

import "github.com/clbindgen/clbindgen/internal/clc/syntax"

func isGlobalPointer(x syntax.Expr) bool {
	return x.Type().Kind == syntax.Pointer && x.Type().Space == syntax.Global
}

// PointerOf returns the pointer to global memory that n goes through or gives to a function, or nil.
func PointerOf(n syntax.Node) syntax.Expr {
	var operands []syntax.Expr
	switch n := n.(type) {
	case *syntax.Index:
		operands = []syntax.Expr{n.X}
	case *syntax.Deref:
		operands = []syntax.Expr{n.X}
	case *syntax.Member:
		operands = []syntax.Expr{n.X}
	case *syntax.Call:
		operands = n.Args
	}
	for _, x := range operands {
		if isGlobalPointer(x) {
			return x
		}
	}
	return nil
}

func isLoop(n syntax.Node) bool {
	_, ok := n.(*syntax.Loop)
	return ok
}

// PassStores reports whether an innermost loop of the kernel's own body stores to global memory at an
// address that moves. Loads from inputs then gain by passing those stores.
func PassStores(kernel *syntax.Function) bool {
	return syntax.Holds(kernel.Body, func(n syntax.Node) bool {
		loop, ok := n.(*syntax.Loop)
		return ok && !syntax.Holds(loop.Body, isLoop) && storesAsItGoes(loop)
	})
}

func storesAsItGoes(loop *syntax.Loop) bool {
	changes := changedIn(loop)
	return syntax.Holds(loop, func(n syntax.Node) bool {
		store, isWrite := syntax.ExposedObject(n)
		isStore := isWrite && PointerOf(syntax.WholeObject(store)) != nil
		if call, ok := n.(*syntax.Call); ok && call.T.Kind == syntax.Void && PointerOf(call) != nil { // such as vstore4
			store, isStore = call, true
		}
		return isStore && syntax.NamesAny(store, func(v *syntax.Var) bool { return changes[v] })
	})
}

// changedIn returns the variables that a loop declares or writes.
func changedIn(loop *syntax.Loop) map[*syntax.Var]bool {
	changes := map[*syntax.Var]bool{}
	syntax.Walk(loop, func(n syntax.Node) bool {
		if decl, ok := n.(*syntax.Decl); ok {
			for _, v := range decl.Vars {
				changes[v.Var] = true
			}
		}
		if object, isWrite := syntax.ExposedObject(n); isWrite && PointerOf(syntax.WholeObject(object)) == nil {
			changes[syntax.RootVariable(object)] = true
		}
		return true
	})
	return changes
}
