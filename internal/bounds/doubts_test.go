package bounds_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
)

func objects(list ...int) (set bounds.ObjectSet) {
	for _, object := range list {
		set.Add(object)
	}
	return set
}

func TestDoubtsDoNotOutlastTheirLaunch(t *testing.T) {
	l := launcherFor(t, "int i = get_global_id(0), v = b[i + m]; if (i < n) a[i] = v;")
	for range 2 {
		require.Equal(t, inDoubt, l.check(100, 100, 0))
		require.Equal(t, proved, l.check(1024, 100, 0))
		require.Equal(t, inDoubt, l.check(1024, 100, 1))
		require.Equal(t, inDoubt, l.check(1024, 101, 2))
		require.Equal(t, proved, l.check(1024, 101, 0))
	}
}

func TestDoubtsNameOnlyTheirObjects(t *testing.T) {
	for body, want := range map[string]bounds.ObjectSet{
		"int v = b[n]; a[0] = m ? v : 0;": objects(1),
		"a[b[0]] = 1; a[1] = 2;":          objects(0),
	} {
		l := launcherFor(t, body)
		l.check(10, 10, 0)
		doubts, witness := l.checker.Check()
		require.Nil(t, witness)
		require.Equal(t, want, doubts, body)
	}
}

func TestDependsOnGroup(t *testing.T) {
	l := launcherFor(t, "a[get_local_id(0)] = b[get_global_id(0)];")
	require.Equal(t, objects(0), l.checker.DependsOnGroup())
}

// Each launch uses up some of the credit for searches, unless it is remembered.
func TestRepeatedOverlapIsNotSearchedAgain(t *testing.T) {
	l := launcherFor(t, "int i = get_global_id(0) + 1024 * get_global_id(1); a[i] = b[i + m];")
	overlaps := []bounds.Overlap{{Written: 0, Other: 1}}
	for range 2000 {
		l.check(1<<21, 0, 0)
		require.Nil(t, l.checker.FindRace(overlaps))
	}
	l.check(1<<21, 0, 1)
	race := l.checker.FindRace(overlaps)
	require.NotNil(t, race)
	require.Equal(t, race.Write.At, race.Read.At)
	require.NotEqual(t, race.Write.WorkItem, race.Read.WorkItem)
}
