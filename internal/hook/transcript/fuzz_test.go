package transcript_test

import (
	"testing"
	"testing/synctest"

	"github.com/toby/mirror-mcp/internal/hook/claim"
	"github.com/toby/mirror-mcp/internal/hook/transcript"
)

func FuzzTranscript(f *testing.F) {
	for i, format := range formats {
		f.Add(uint8(i), recorded(f, format))
	}
	f.Fuzz(func(t *testing.T, host uint8, lines string) {
		synctest.Test(t, func(t *testing.T) {
			turn, err := transcript.Read(t.Context(), saved(t, formats[int(host)%len(formats)], lines))
			if err != nil {
				return
			}
			_, _ = turn.Record()
			_, _ = turn.Edited()
			_, _ = turn.Requests(3)
			if reason, _ := claim.Check(turn); len(reason) > 1200+len(lines) {
				t.Errorf("reason %q", reason)
			}
		})
	})
}
