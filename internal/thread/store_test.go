package thread_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/toby/mirror-mcp/internal/testenv"
	"github.com/toby/mirror-mcp/internal/thread"
)

func open(t testing.TB, location string) thread.Store {
	store, err := thread.Open(location)
	must(t, err)
	return store
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func turn(question string) thread.Turn {
	return thread.Turn{
		ID: thread.NewID(), Time: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC),
		Strategy: "verify", Source: "host", Question: question, Answer: "<a>\n\u2028\x00", Reflection: "é 100%",
	}
}

func questions(t testing.TB, store thread.Store, id string) string {
	turns, err := store.Load(t.Context(), id)
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, turn := range turns {
		all = append(all, turn.Question)
	}
	return strings.Join(all, " ")
}

func TestStoreContract(t *testing.T) {
	t.Run("memory", func(t *testing.T) { contract(t, open(t, "memory")) })
	t.Run("directory", func(t *testing.T) { contract(t, open(t, t.TempDir()+"/new folder")) })
	t.Run("redis", func(t *testing.T) { contract(t, open(t, testenv.StartRedis(t).URL)) })
}

func contract(t *testing.T, store thread.Store) {
	ctx, id, other := t.Context(), thread.NewID(), thread.NewID()
	listed := func(want ...string) {
		t.Helper()
		ids, err := store.List(ctx)
		must(t, err)
		slices.Sort(ids)
		slices.Sort(want)
		testenv.Equal(t, "list", fmt.Sprint(ids), fmt.Sprint(want))
	}
	listed()

	first, second := turn("one"), turn("two")
	for _, turn := range []thread.Turn{first, second, first} {
		must(t, store.Append(ctx, id, turn))
	}
	got, err := store.Load(ctx, id)
	if err != nil || !slices.Equal(got, []thread.Turn{first, second}) {
		t.Errorf("got %v, %v; want each turn once, in order", got, err)
	}

	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if err := errors.Join(store.Append(ctx, other, turn("own")), store.Append(ctx, other, first)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	testenv.Equal(t, "turns of concurrent writers", len(strings.Fields(questions(t, store, other))), 21)
	listed(id, other)

	must(t, store.Delete(ctx, id))
	listed(other)
	for _, unknown := range []string{id, "", "*", "../new folder/" + other, strings.ToUpper(other), other + "\n"} {
		_, err := store.Load(ctx, unknown)
		testenv.Equal(t, "load "+unknown, err, thread.ErrNotFound)
		testenv.Equal(t, "delete "+unknown, store.Delete(ctx, unknown), thread.ErrNotFound)
	}
}

func TestMemoryForgetsTheLeastRecentlyUsed(t *testing.T) {
	for name, c := range map[string]struct{ fits, size int }{"by count": {1000, 1}, "by size": {7, 4 << 20}} {
		store, text := open(t, "memory"), strings.Repeat("x", c.size)
		for i := range c.fits + 1 {
			must(t, store.Append(t.Context(), fmt.Sprint(i), turn(text)))
			_, err := store.Load(t.Context(), "0")
			must(t, err)
		}
		ids, _ := store.List(t.Context())
		testenv.Equal(t, name, [2]any{len(ids), slices.Contains(ids, "1")}, [2]any{c.fits, false})
	}
}

func TestOneThreadCannotOutgrowMemory(t *testing.T) {
	store, large := open(t, "memory"), strings.Repeat("x", 4<<20)
	for range 20 {
		must(t, store.Append(t.Context(), "a", turn(large)))
	}
	turns, _ := store.Load(t.Context(), "a")
	testenv.Equal(t, "turns", len(turns), 7)
}

func TestRedisKeepsAThreadThirtyDaysFromItsLastTurn(t *testing.T) {
	url, id := testenv.StartRedis(t).URL, thread.NewID()
	conn, err := redis.DialURL(url)
	must(t, err)
	defer conn.Close()
	store, key := open(t, url), "mirror-mcp:v1:thread:"+id
	must(t, store.Append(t.Context(), id, turn("one")))
	_, err = conn.Do("EXPIRE", key, 1000)
	must(t, err)
	must(t, store.Append(t.Context(), id, turn("two")))
	seconds, err := redis.Int(conn.Do("TTL", key))
	must(t, err)
	testenv.Equal(t, "days", (seconds+3600)/86400, 30)
}
