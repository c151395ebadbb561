package mistakes

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/internal/test/slow"
)

// stage is a step between writing a program and trusting it.
type stage string

const (
	compiler stage = "the Go compiler"
	check    stage = "clbindgen check"
	vet      stage = "clbindgen-vet"
	plain    stage = "a plain run"
	checked  stage = "rttest"
	oclgrind stage = "rttest on Oclgrind"
)

var stages = []stage{compiler, check, vet, plain, checked, oclgrind}

// rightTotals is what the correct program prints.
const rightTotals = "totals: [768 512 146 256 7 512]"

func TestMistakes(t *testing.T) {
	slow.Test(t)
	require.Len(t, table, 31)
	m := newModule(t)

	t.Run("the correct program", func(t *testing.T) {
		for _, printed := range m.passAll(t, "correct") {
			require.Contains(t, printed, rightTotals)
		}
	})
	for i, mistake := range table {
		t.Run(mistake.name, func(t *testing.T) {
			require.NotEmpty(t, mistake.caught)
			for stage, pattern := range mistake.caught {
				if stage == oclgrind && !withOclgrind {
					t.Skip("it needs the build tag oclgrind")
				}
				printed, passed := m.try(t, stage, folderOf(i))
				require.False(t, passed, "%s misses it:\n%s", stage, printed)
				require.Regexp(t, pattern, printed, stage)
			}
		})
	}
}

func folderOf(mistake int) string { return fmt.Sprintf("mistake%02d", mistake) }

// module has the correct program, a copy of it for each mistake, and one executable that
// can run each copy that compiles.
type module struct{ dir apptest.Dir }

func newModule(t *testing.T) module {
	dir := apptest.New(t)
	dir.Unpack("testdata/program.txtar")
	dir.Go("build", "-o", "bin/", apptest.ModulePath+"/cmd/clbindgen", apptest.ModulePath+"/cmd/clbindgen-vet")
	m := module{dir}
	m.generate(t, "correct")
	m.addToRunner("correct")
	for i, mistake := range table {
		m.plant(t, folderOf(i), mistake)
		if mistake.isRun() {
			m.addToRunner(folderOf(i))
		}
	}
	dir.Go("test", "-c", "-vet=off", "-o", "bin/runner", "./runner")
	return m
}

func (m mistake) isRun() bool {
	return m.caught[plain]+m.caught[checked]+m.caught[oclgrind] != ""
}

func (m module) generate(t *testing.T, folder string) {
	dir := m.dir.For(t)
	dir.Path = dir.Join(folder)
	dir.Run(m.dir.Join("bin/clbindgen"), kernels)
}

func (m module) plant(t *testing.T, folder string, mistake mistake) {
	for _, name := range []string{host, kernels, bindings, "kernels_cl.go"} {
		text := m.dir.Read("correct/" + name)
		if name == mistake.file {
			require.Equal(t, 1, strings.Count(text, mistake.old), "places for %s", mistake.name)
			text = strings.Replace(text, mistake.old, mistake.new, 1)
		}
		m.dir.Write(folder+"/"+name, text)
	}
	if mistake.file == kernels && !mistake.stale {
		m.generate(t, folder)
	}
}

func (m module) addToRunner(folder string) {
	m.dir.Write("runner/"+folder+"_test.go", fmt.Sprintf(`package runner

import program "example.com/app/%s"

func init() { programs[%[1]q] = program.Run }
`, folder))
}

// endedNormally matches the last line of a run that did not crash.
var endedNormally = regexp.MustCompile(`\n(PASS|FAIL)$`)

// try takes the program in a folder through one stage.
func (m module) try(t *testing.T, s stage, folder string) (printed string, passed bool) {
	t.Helper()
	dir := m.dir.For(t).With("PROGRAM=" + folder)
	run := func(dir apptest.Dir, test string) (string, error) {
		printed, err := dir.Try(dir.Join("bin/runner"), "-test.v", "-test.run", test)
		require.Regexp(t, endedNormally, printed, "%s crashed", s)
		return printed, err
	}
	var err error
	switch s {
	case compiler:
		printed, err = dir.Try("go", "build", "./"+folder)
	case check:
		printed, err = dir.Try(dir.Join("bin/clbindgen"), "check", "./"+folder)
	case vet:
		printed, err = dir.Try("go", "vet", "-vettool="+dir.Join("bin/clbindgen-vet"), "./"+folder)
	case plain:
		printed, err = run(dir, "TestPlain")
	case checked:
		printed, err = run(dir, "TestChecked")
	case oclgrind:
		printed, err = run(dir.With("CLBINDGEN_DEVICE=oclgrind"), "TestChecked")
	}
	return printed, err == nil
}

// passAll requires a program to pass every stage, and returns what each run printed.
func (m module) passAll(t *testing.T, folder string) (runs []string) {
	t.Helper()
	for _, s := range stages {
		if s == oclgrind && !withOclgrind {
			continue
		}
		printed, passed := m.try(t, s, folder)
		require.True(t, passed, "%s:\n%s", s, printed)
		if s == plain || s == checked || s == oclgrind {
			runs = append(runs, printed)
		}
	}
	return runs
}
