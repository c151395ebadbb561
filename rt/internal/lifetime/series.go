package lifetime

// Series is for resources that follow one another, as the buffers in one block of a pool do: each
// is destroyed before the next is made. They share their traits, their use of the scope and the
// anchor that the garbage collector watches, which together take longer to set up than a launch.
type Series struct {
	traits traits
	scope  *Scope
}

// Init readies s. Its arguments are those of [Resource.Init], but scope
// must not be nil, and lives until End. destroy may let the next resource be made.
func (s *Series) Init(kind string, scope *Scope, destroy func() error) {
	s.traits, s.scope = traits{kind: kind, destroy: destroy, inSeries: true}, scope
	scope.Retain()
}

// InitNext is [Resource.Init] for the next resource of s.
func (r *Resource) InitNext(s *Series) {
	r.id, r.scope, r.traits = lastID.Add(1), s.scope, &s.traits
	r.borrower.Store(nil)
}

// End is called once no resource will follow, by the last one's destroy or later.
func (s *Series) End() error {
	s.traits.spare = nil // It would never be collected, as what watches it leads back to s.
	return s.scope.ReleaseChecked()
}
