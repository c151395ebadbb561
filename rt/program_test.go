package rt_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

const answerSource = `#ifndef ANSWER
#define ANSWER 42
#endif
kernel void answer(global int *out, int add) { out[0] = ANSWER + add; }
`

// answerSpec describes a source whose one kernel has the signature of answerSource's.
func answerSpec(source string, options ...string) spec.Program {
	return spec.Program{Name: "answers", Source: source, Options: options, Kernels: []spec.Kernel{
		{Name: "answer", Params: []spec.Param{intBuffer("out", spec.ReadWrite), intValue("add")}},
	}}
}

func embedProgram(t testing.TB, s spec.Program) *rt.Program {
	p := source.Embed(s)
	closeLater(t, p)
	return p
}

func tryAnswer(q *rt.Queue, p *rt.Program) (int32, error) {
	out, err := rt.NewBuffer[int32](q, 1)
	if err != nil {
		return 0, err
	}
	got := []int32{0}
	if err = p.Kernel("answer").Launch(q.Over(1), rt.BufferArg(out), rt.ValueArg(new(int32))); err == nil {
		err = out.Read(q, got)
	}
	return got[0], errors.Join(err, out.Close())
}

func answer(t testing.TB, q *rt.Queue, p *rt.Program) int32 {
	t.Helper()
	got, err := tryAnswer(q, p)
	require.NoError(t, err)
	return got
}

func buildInfo(t testing.TB, q *rt.Queue, p *rt.Program) rt.BuildInfo {
	t.Helper()
	info, err := p.Info(q)
	require.NoError(t, err)
	return info
}

// stepLog keeps the messages that the runtime logs.
type stepLog struct {
	slog.Handler
	mu       sync.Mutex
	messages []string
	during   func(message string) // runs inside the step
}

func logSteps(t *testing.T, during func(string)) *stepLog {
	log, old := &stepLog{Handler: slog.DiscardHandler, during: during}, slog.Default()
	slog.SetDefault(slog.New(log))
	t.Cleanup(func() { slog.SetDefault(old) })
	return log
}

func (l *stepLog) Enabled(context.Context, slog.Level) bool { return true }

func (l *stepLog) Handle(_ context.Context, r slog.Record) error {
	message := strings.TrimPrefix(r.Message, "clbindgen: ")
	if l.during != nil {
		l.during(message)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.messages = append(l.messages, message)
	return nil
}

func (l *stepLog) count(message string) (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range l.messages {
		if m == message {
			n++
		}
	}
	return n
}

func TestBuildAhead(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, p := open(t), embedProgram(t, answerSpec(answerSource, "-cl-mad-enable"))
	require.Equal(t, rt.BuildInfo{Status: rt.BuildNotStarted, Options: []string{"-cl-mad-enable"}}, buildInfo(t, q, p))

	ctx, cancel := context.WithCancel(t.Context())
	resume := make(chan struct{})
	log := logSteps(t, func(step string) {
		if step == "building from source" {
			cancel()
			<-resume
		}
	})
	refused(t, p.Build(ctx, q), context.Canceled, "build answers for "+q.Device().String())
	require.Equal(t, rt.BuildRunning, buildInfo(t, q, p).Status)
	close(resume)

	require.NoError(t, p.Build(t.Context(), q, open(t)))
	info := buildInfo(t, q, p)
	require.Equal(t, rt.BuildDone, info.Status)
	require.Equal(t, rt.OriginSource, info.Origin)
	require.EqualValues(t, 42, answer(t, q, p))
	require.Equal(t, 1, log.count("built"), "the build that was given up on is the one used")

	refused(t, p.Build(t.Context()), rt.ErrArgument, "no queue")
	refused(t, p.Build(t.Context(), q, nil), rt.ErrArgument, "queue is nil")
	require.NoError(t, p.Close())
	refused(t, p.Build(t.Context(), q), rt.ErrClosed)
	_, err := p.Info(q)
	refused(t, err, rt.ErrClosed)
	_, err = tryAnswer(q, p)
	refused(t, err, rt.ErrClosed, "program is closed")
}

func TestNilProgram(t *testing.T) {
	q := open(t)
	for _, p := range []*rt.Program{nil, {}} {
		_, infoErr := p.Info(q)
		_, binaryErr := p.Binary(t.Context(), q)
		for _, err := range []error{infoErr, binaryErr, p.Build(t.Context(), q), errorOf(p.With()), p.Link()} {
			refused(t, err, rt.ErrArgument, "program is nil")
		}
		p.AllowOtherDrivers()
		require.Empty(t, p.Kernels())
		require.NoError(t, p.Close())
	}
}

// twoDevices returns queues on PoCL's two devices, which share a context if together.
func twoDevices(t *testing.T, together bool) (queues []*rt.Queue) {
	all, err := rt.Devices()
	require.NoError(t, err)
	var devices []*rt.Device
	for _, d := range all {
		if d.Info().Platform.Name == "Portable Computing Language" {
			devices = append(devices, d)
		}
	}
	require.Len(t, devices, 2)
	c, err := rt.NewContext(devices...)
	require.NoError(t, err)
	closeLater(t, c)
	for _, d := range devices {
		q, err := c.Open(d)
		if require.NoError(t, err); !together {
			require.NoError(t, q.Close())
			q, err = d.Open()
			require.NoError(t, err)
		}
		closeLater(t, q)
		queues = append(queues, q)
	}
	return queues
}

func TestTwoDevices(t *testing.T) {
	if !withTwoDevices(t, "CLBINDGEN_CACHE=off") {
		return
	}
	for _, together := range []bool{false, true} {
		queues, log := twoDevices(t, together), logSteps(t, nil)
		p := embedProgram(t, answerSpec(answerSource))
		var group sync.WaitGroup
		start := make(chan struct{})
		for g := range 64 {
			group.Go(func() {
				<-start
				got, err := tryAnswer(queues[g%2], p)
				assert.NoError(t, err)
				assert.EqualValues(t, 42, got)
			})
		}
		close(start)
		group.Wait()
		require.Equal(t, 2, log.count("building from source"))
		require.Equal(t, 2, log.count("built"))

		for i, q := range queues {
			loaded := loadBinaries(t, binaryOf(t, q, with(t, p, fmt.Sprint("-DANSWER=", 43+i))))
			require.EqualValues(t, 43+i, answer(t, queues[1-i], loaded), "each device's binary is its own, and fits its twin")
		}

		var joined interface{ Unwrap() []error }
		require.ErrorAs(t, with(t, p, "-DANSWER=nowhere").Build(t.Context(), queues...), &joined)
		require.Len(t, joined.Unwrap(), 2)
		for i, err := range joined.Unwrap() {
			require.Same(t, queues[i].Device(), buildError(t, err).Device)
			require.ErrorContains(t, err, "'nowhere'")
		}
	}
}

func TestTextOfOptions(t *testing.T) {
	q, p := open(t), embedProgram(t, answerSpec(answerSource, "-DANSWER=1"))
	for _, c := range []struct {
		options []string
		want    int32
	}{
		{[]string{"-UANSWER"}, 42},
		{[]string{"-cl-fast-relaxed-math", "-DF(a, b)=a * b", `-DANSWER=F(sizeof("a  -Db /* ' \" c"), 2) /* it's */ // \ "`}, 32},
		{nil, 1},
	} {
		derived := with(t, p, c.options...)
		require.Equal(t, c.want, answer(t, q, derived))
		require.Equal(t, append([]string{"-DANSWER=1"}, c.options...), buildInfo(t, q, derived).Options)
	}

	refused(t, errorOf(p.With("-DANSWER=2\n#define x")), rt.ErrArgument, "one line")
	refused(t, errorOf(p.With("-Dint=long")), rt.ErrArgument, "-variant")
	require.EqualValues(t, 1, answer(t, q, p))
	_, err := tryAnswer(q, embedProgram(t, answerSpec(answerSource, "-I.")))
	refused(t, err, rt.ErrArgument, `option "-I."`)
}

func TestKernelWithUnknownParameters(t *testing.T) {
	q, s := open(t), answerSpec(answerSource)
	s.Kernels = nil
	_, err := tryAnswer(q, embedProgram(t, s))
	refused(t, err, rt.ErrArgument, "kernel answer", "parameters are unknown")
}

func TestValueWithPointers(t *testing.T) {
	q, s := open(t), answerSpec("kernel void answer(global int *out, long add) { out[0] = add; }")
	s.Kernels[0].Params[1].Size = 8
	k, out := embedProgram(t, s).Kernel("answer"), zeroed[int32](t, q, 1)
	for _, arg := range []rt.Arg{rt.ValueArg(&out), rt.ValueArg(new(int)), rt.ValueArg(&struct{ p [1]*byte }{})} {
		refused(t, k.Launch(q.Over(1), rt.BufferArg(out), arg), rt.ErrArgument, "parameter add", "holds a pointer")
	}
	require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(out), rt.ValueArg(&struct{ n int64 }{7})))
	require.Equal(t, []int32{7}, download(t, q, out))
}
