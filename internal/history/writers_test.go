package history_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func (p project) program(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Dir, cmd.Env = p.Dir, append(p.environ(), "BE_MAIN=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// writer returns a review that raises a fault of its own, once ready has returned.
func (p project) writer(n int, ready func()) *exec.Cmd {
	m := model{raises: raises(fmt.Sprint("Fault ", n), "stock.py", "return stock - n")}
	api := testenv.Endpoint(p.t, func(w http.ResponseWriter, r scripted.Request) {
		if strings.Contains(r.Prompt(), "Try to refute") {
			ready()
		}
		scripted.Chats(m.reply(r.Prompt()))(w, r)
	})
	return p.program("review", "--format=json", "--reviewers=1", "--model=openai/m", "--base-url", api.URL)
}

// reported is the state in which some output has shown each id.
type reported struct {
	sync.Mutex
	states map[string]string
}

var shown = regexp.MustCompile(`"id":"(\w{8})","state":"(?:new|open)"|^(\w{8})  dismissed`)

func (r *reported) add(output []byte) {
	r.Lock()
	defer r.Unlock()
	for _, match := range shown.FindAllSubmatch(output, -1) {
		if match[2] != nil {
			r.states[string(match[2])] = finding.Dismissed
		} else {
			r.states[string(match[1])] = finding.Open
		}
	}
}

func (r *reported) check(p project) {
	stored := map[string]string{}
	for _, f := range p.findings("--all").Findings {
		stored[f.ID] = f.State
	}
	for id, state := range r.states {
		testenv.Equal(p.t, id, stored[id], state)
	}
}

func TestTwentyReviewsAtOnceLoseNothing(t *testing.T) {
	p := newProject(t)
	_, store := p.open()
	old, seen := store("Old ", 20, 100), reported{states: map[string]string{}}
	var checking, writers sync.WaitGroup
	checking.Add(len(old))
	for n, f := range old {
		// Each has read the history before any writes it.
		arrive := sync.OnceFunc(func() { checking.Done(); checking.Wait() })
		review := p.writer(n, arrive)
		writers.Go(func() {
			out, _ := review.Output()
			arrive()
			seen.add(out)
		})
		writers.Go(func() {
			checking.Wait()
			out, _ := p.program("findings", "dismiss", f.ID, "No.").Output()
			seen.add(out)
		})
	}
	writers.Wait()
	testenv.Equal(t, "reported", len(seen.states), 40)
	seen.check(p)
}

func TestAHundredKillsLoseNothingThatWasReported(t *testing.T) {
	p := newProject(t)
	_, store := p.open()
	old, seen := store("Old ", 400, 2000), reported{states: map[string]string{}} // A large file is longer in the writing.
	random := rand.New(rand.NewPCG(1, 2))
	// A kill comes within span of the moment from which a writer may write. It adapts, so that some writers finish.
	span, killed, finished := [2]time.Duration{20 * time.Millisecond, 20 * time.Millisecond}, 0, 0
	for n := 0; killed < 100 || finished < 10; n++ {
		kind, ready := min(n%3, 1), make(chan struct{})
		arrive := sync.OnceFunc(func() { close(ready) })
		cmd := p.program("findings", "dismiss", old[n%len(old)].ID, "No.")
		if kind == 0 {
			cmd = p.writer(n, arrive)
		} else {
			arrive()
		}
		var out, said bytes.Buffer
		cmd.Stdout, cmd.Stderr = &out, &said
		testenv.Spawn(t, cmd)
		delay := time.Duration(random.Float64() * float64(span[kind]))
		go func() {
			<-ready
			time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		}()
		err := cmd.Wait()
		arrive()
		switch seen.add(out.Bytes()); {
		case err == nil:
			finished, span[kind] = finished+1, span[kind]*3/4
		case strings.Contains(said.String(), "mirror-mcp:"):
			t.Fatal(said.String())
		default:
			killed, span[kind] = killed+1, span[kind]*11/10
		}
	}
	t.Logf("%d killed, %d finished, %d ids reported", killed, finished, len(seen.states))
	seen.check(p)
	testenv.Equal(t, "old findings", len(p.findings("--all").Findings) >= len(old), true)
}
