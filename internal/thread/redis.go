package thread

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"
)

const (
	// redisPrefix carries the format's version. A thread is a list of turns in JSON.
	redisPrefix   = "mirror-mcp:v1:thread:"
	redisLifetime = 30 * 24 * time.Hour
	// redisTimeout is short because a finished reflection waits on it.
	redisTimeout = 2 * time.Second
)

// appendScript adds turn ARGV[1] unless one starts with ARGV[2], and renews the thread.
const appendScript = `
for _, turn in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
	if string.sub(turn, 1, #ARGV[2]) == ARGV[2] then return 0 end
end
redis.call('RPUSH', KEYS[1], ARGV[1])
return redis.call('EXPIRE', KEYS[1], ARGV[3])`

type redisStore struct {
	pool *redis.Pool
	host string // The address without its password.
}

func openRedis(address string) (Store, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" { // The parser's error would quote the password.
		return nil, errors.New("write the address as redis://[USER:PASSWORD@]HOST[:PORT][/DB], with the password percent-encoded")
	}
	return &redisStore{host: u.Host, pool: &redis.Pool{
		MaxIdle:     32,
		MaxActive:   32,
		Wait:        true,
		IdleTimeout: 4 * time.Minute,
		DialContext: func(ctx context.Context) (redis.Conn, error) {
			return redis.DialURLContext(ctx, address, redis.DialReadTimeout(redisTimeout), redis.DialWriteTimeout(redisTimeout))
		},
		// After Redis restarts, every idle connection is dead.
		TestOnBorrowContext: func(ctx context.Context, conn redis.Conn, _ time.Time) error {
			_, err := redis.DoContext(conn, ctx, "PING")
			return err
		},
	}}, nil
}

func (r *redisStore) do(ctx context.Context, command string, args ...any) (reply any, err error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	conn, err := r.pool.GetContext(ctx)
	if err == nil {
		defer conn.Close()
		reply, err = redis.DoContext(conn, ctx, command, args...)
	}
	if err != nil {
		return nil, fmt.Errorf("redis at %s: %w", r.host, err)
	}
	return reply, nil
}

func (r *redisStore) Append(ctx context.Context, id string, turn Turn) error {
	data, err := json.Marshal(turn)
	if err != nil {
		return err
	}
	start := `{"id":"` + turn.ID + `"`
	_, err = r.do(ctx, "EVAL", appendScript, 1, redisPrefix+id, data, start, int(redisLifetime.Seconds()))
	return err
}

func (r *redisStore) Load(ctx context.Context, id string) ([]Turn, error) {
	if !validID(id) {
		return nil, ErrNotFound
	}
	items, err := redis.ByteSlices(r.do(ctx, "LRANGE", redisPrefix+id, 0, -1))
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, ErrNotFound
	}
	turns := make([]Turn, len(items))
	for i, item := range items {
		if err := json.Unmarshal(item, &turns[i]); err != nil {
			return nil, fmt.Errorf("redis at %s: turn %d is damaged: %w", r.host, i+1, err)
		}
	}
	return turns, nil
}

func (r *redisStore) List(ctx context.Context) ([]string, error) {
	var ids []string
	for cursor := "0"; ; {
		page, err := redis.Values(r.do(ctx, "SCAN", cursor, "MATCH", redisPrefix+"*", "COUNT", 1000))
		if err != nil {
			return nil, err
		}
		var keys []string
		if _, err := redis.Scan(page, &cursor, &keys); err != nil {
			return nil, err
		}
		for _, key := range keys {
			ids = append(ids, strings.TrimPrefix(key, redisPrefix))
		}
		if cursor == "0" {
			slices.Sort(ids) // SCAN may return a key twice.
			return slices.Compact(ids), nil
		}
	}
}

func (r *redisStore) Delete(ctx context.Context, id string) error {
	removed, err := redis.Int(r.do(ctx, "DEL", redisPrefix+id))
	if err == nil && removed == 0 {
		return ErrNotFound
	}
	return err
}
