package source_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// modelFunc makes a function a model.
type modelFunc func(context.Context, model.Prompt) (model.Reply, error)

func (f modelFunc) Complete(ctx context.Context, p model.Prompt) (model.Reply, error) {
	return f(ctx, p)
}

// open returns the source of one reflection, with a model of the test's own behind each name.
func open(list, panel string, caller source.Caller, models func(name string) model.Model) model.Source {
	sources, _ := source.Parse(list, source.Options{Panel: panel, Concurrency: 8})
	sources.Replace(models)
	return sources.Open(caller, source.Transcript{})
}

// blind returns a round of n calls that a panel would take turns at.
func blind(step string, n int, shared ...string) (prompts []model.Prompt) {
	for i := range n {
		prompts = append(prompts, model.Prompt{ID: fmt.Sprint(step, i), Shared: shared, Own: model.Text{step}, Need: 500, Turn: i + 1})
	}
	return prompts
}

// answered names the model behind each outcome, or says what failed.
func answered(round model.Round) string {
	var names []string
	for _, o := range round.Outcomes {
		if o.Failure != nil {
			o.Model = o.Failure.What
		}
		names = append(names, o.Model)
	}
	return strings.Join(names, " ")
}

func TestASlowSourceGivesWayToTheNextModelOnly(t *testing.T) {
	for _, c := range []struct {
		list     string
		deadline time.Duration
		want     string
	}{
		{"openai/1h,openai/10s", 100 * time.Second, "10s after 1m0s"},
		{"openai/1h,openai/2h,openai/10s", 100 * time.Second, "10s after 1m25s"},
		{"openai/40s,openai/10s", 100 * time.Second, "40s after 40s"},
		{"openai/80s,guided", 100 * time.Second, "1m20s after 1m20s"},
		{"openai/80s,host,self,guided", 100 * time.Second, "1m20s after 1m20s"}, // This caller has neither.
		{"openai/9m,openai/10s", 0, "9m0s after 9m0s"},
		{"openai/1h", 0, "openai/1h: no reply within 10m0s after 10m0s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, start := t.Context(), time.Now()
			if c.deadline > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, c.deadline)
				defer cancel()
			}
			round := open(c.list, "", source.Caller{}, pacedBy).Ask(ctx, blind("review", 1))
			testenv.Equal(t, c.list, fmt.Sprint(answered(round), " after ", time.Since(start)), c.want)
			testenv.Equal(t, c.list+": warned", strings.Contains(fmt.Sprint(round.Warnings), "half the time"), strings.HasPrefix(c.want, "10s"))
		})
	}
}

func TestASourceThatHasAnsweredOneCallKeepsItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
		defer cancel()
		slower := modelFunc(func(ctx context.Context, p model.Prompt) (model.Reply, error) {
			return paced(time.Duration(p.Turn)*30*time.Second).Complete(ctx, p)
		})
		round := open("openai/a,openai/b", "", source.Caller{}, func(string) model.Model { return slower }).Ask(ctx, blind("review", 3))
		testenv.Equal(t, "replies", answered(round), "30s 1m0s 1m30s")
	})
}

func TestASlowHostGivesWayToNoOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
		defer cancel()
		round := open("host,openai/1s", "", source.Caller{Host: source.Together(paced(80 * time.Second))}, pacedBy).Ask(ctx, blind("review", 1))
		testenv.Equal(t, "reply", answered(round), "1m20s")
	})
}

func TestCallsWaitForTheCacheTenSecondsAtMost(t *testing.T) {
	for pace, want := range map[string]time.Duration{"3s": 6 * time.Second, "3m": 3*time.Minute + 10*time.Second} {
		synctest.Test(t, func(t *testing.T) {
			s, start := open("anthropic/"+pace, "", source.Caller{}, pacedBy), time.Now()
			s.Ask(t.Context(), blind("review", 3, long))
			testenv.Equal(t, "first round", time.Since(start), want)
			start = time.Now()
			s.Ask(t.Context(), blind("check", 3, long))
			testenv.Equal(t, "a later round, which need not wait", time.Since(start), time.Duration(pacedBy(pace).(paced)))
		})
	}
}

// rejecting returns models that fail at a step: those whose name is in the list.
func rejecting(step, list string) func(string) model.Model {
	return func(name string) model.Model {
		return modelFunc(func(_ context.Context, p model.Prompt) (model.Reply, error) {
			if p.Own.String() == step && strings.Contains(list, name) {
				return model.Reply{}, failure.New("rejected", "fix the request")
			}
			return model.Reply{Model: name, Text: "Yes."}, nil
		})
	}
}

func TestAFailedRoundDoesNotSpoilTheNext(t *testing.T) {
	for _, c := range []struct {
		list, panel, failing string
		turn                 int
		merge, checks        string
	}{
		{"openai/a,openai/b", "", "a", 0, "openai/a: rejected", "a a"},
		{"guided", "openai/a", "a", 0, "openai/a: rejected", "a a"},
		{"guided", "openai/a,openai/b", "a", 0, "b", "a b"},
		{"guided", "openai/a,openai/b", "a b", 0, "no source answered", "a b"},
		{"guided", "openai/a,openai/b", "a b", 1, "no source answered", "a b"},
		{"openai/m", "openai/a,openai/b", "m", 0, "openai/m: rejected", "a b"},
	} {
		s := open(c.list, c.panel, source.Caller{}, rejecting("merge", c.failing))
		s.Ask(t.Context(), blind("review", 3))
		merge := blind("merge", 1)
		merge[0].Turn = c.turn
		testenv.Equal(t, fmt.Sprint(c, ": the merge"), strings.HasPrefix(answered(s.Ask(t.Context(), merge)), c.merge), true)
		testenv.Equal(t, fmt.Sprint(c, ": the checks"), answered(s.Ask(t.Context(), blind("check", 2))), c.checks)
	}
}

func TestADeclineHoldsForEveryLaterRound(t *testing.T) {
	host := modelFunc(func(context.Context, model.Prompt) (model.Reply, error) {
		return model.Reply{}, failure.New("no", "approve it").Because(failure.ErrDeclined)
	})
	s := open("host", "openai/a", source.Caller{Host: source.Together(host)}, rejecting("", ""))
	s.Ask(t.Context(), []model.Prompt{{ID: "merge"}})
	testenv.Equal(t, "the checks are declined", errors.Is(s.Ask(t.Context(), blind("check", 2)).Failure(), failure.ErrDeclined), true)
}
