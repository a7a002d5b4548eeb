package report_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func published(r *mirror.Result) string {
	return string(report.SARIF(r, "1.2.3")) + report.Markdown(r)
}

// saying returns a review whose every text, but no path, is the one given.
func saying(text string) *mirror.Result {
	r := hostile(text)
	r.Findings[0].File, r.Closed[0].File, r.Metadata.Skipped[0].Path, r.Unreviewed, r.Findings[0].Sides, r.Findings[0].Reason = "a.py", "a.py", "a.py", nil, "", ""
	return r
}

func TestWhatIsPublishedHoldsNoToken(t *testing.T) {
	const made = "x7Kq2Lm9Zp4Rt8Vw1Bn6"
	for _, c := range [][2]string{
		{"ghp_%", made + "abcd"}, {"github_pat_%", made}, {`"\nsk-ant-api03-%"`, made}, {"sk_live_%", made}, {"xoxb-%", "1234567890-" + made}, {"glpat-%", made},
		{"AIza%", made}, {"AKIA%", "ZZZZ2222YYYY3333"}, {"eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.%", made}, {"hf_%", "abcdefghijklmnopqrstuvwxyzabcdefgh"},
		{"-----BEGIN RSA PRIVATE KEY-----\n%\n-----END RSA PRIVATE KEY-----", "bm90IGEga2V5"},
		{"postgres://app:%@db/shop", "swordfish"}, {"Authorization: Bearer %", made}, {`password = "%"`, "hunter2hunter2"}, {`{"api_key": "%"}`, "0123456789abcdef"},
		{"export TOKEN=%", "0123456789abcdef0123"}, {"sign(%)", made + "/" + made},
	} {
		text := strings.Replace(c[0], "%", c[1], 1)
		r, err := saying(text), errors.New(text)
		got := published(r) + string(report.FailedSARIF(err, "1.2.3")) + report.FailedMarkdown(err)
		testenv.Lacks(t, got, c[1])
		testenv.Contains(t, got, "[masked]")
		testenv.Equal(t, "the result itself", r.Findings[0].Reproduction.Output+r.Closed[0].Reason, text+text)
	}
}

func TestASecretInTheQuoteIsMaskedInTheTitleToo(t *testing.T) {
	r := saying("hunter2hunter2 is in the source")
	r.Findings[0].Quote = `password = "hunter2hunter2"`
	testenv.Lacks(t, published(r), "hunter2")
}

func TestCodeIsNotMasked(t *testing.T) {
	for _, text := range []string{
		"token = request.headers.get(name)", `key = "Authorization"`, `password = os.environ["DB_PASSWORD"]`, `token: "${GITHUB_TOKEN}"`, "npm_config_user_agent_name",
		"TestAReleasedRecordOpensWholeAndIsOnlyAppendedTo", "src/main/java/com/example/shop/v2/CartController", "secret = read_secret_from_environment",
		"since commit b0f60ba5409db7a6582440a7b473cc0398890f15", "a task-runner-with-a-long-name", "postgres://user:password@db", "basic authentication/authorization",
	} {
		testenv.Lacks(t, published(saying(text)), "[masked]")
	}
}
