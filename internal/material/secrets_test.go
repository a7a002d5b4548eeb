package material_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// hidden is in every file that must not be sent.
const hidden = "HIDDEN"

var secretFiles = []string{".env", "app/.env.local", "prod.ENV", ".npmrc", ".netrc", "deploy/id_ed25519", "tls/server.key", ".ssh/config", "innocent.txt"}

// guarded is a root inside a repository, with secrets that are tracked and changed, and links that lead astray.
func guarded(t *testing.T) (repo, root testenv.Repo) {
	repo = testenv.NewRepo(t)
	root = repo.In("root")
	fill := func(version string) {
		for _, name := range secretFiles {
			root.Write(name, "needle "+hidden+version+"\n")
		}
		data := strings.Repeat(hidden+strings.Repeat("A", 58)+"\n", 30)
		root.Write("innocent.txt", "-----BEGIN RSA PRIVATE"+" KEY-----\n"+data+hidden+strings.Repeat(version, 58)+"\nneedle\n", "main.go", "needle()"+version+"\n")
		repo.Write("outside.txt", "needle "+hidden+version+"\n", "AGENTS.md", hidden)
	}
	fill("1")
	root.Write(".gitignore", "*.log\n", "ignored.log", "needle "+hidden, "old/.env", "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\n"+hidden)
	for name, target := range map[string]string{"out": "../outside.txt", "up": "..", "env": ".env", "log": "ignored.log", "AGENTS.md": "../AGENTS.md", "CLAUDE.md": ".env"} {
		root.Link(name, target)
	}
	repo.Commit("first")
	root.Git("mv", "old/.env", "renamed.txt")
	root.Write("renamed.txt", "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\n")
	fill("2")
	repo.Commit("second")
	fill("3")
	root.Link("new", "../outside.txt")
	root.Write("sub/.env", hidden)
	repo.Git("add", "--update")
	return repo, root
}

func TestASecretOrOutsideFileThatIsNamedIsRefused(t *testing.T) {
	repo, root := guarded(t)
	s := serve(t, "--root", root.Dir)
	for _, name := range append(secretFiles, "env", "innocent.txt:5-6", ".ssh", ".ssh/*") {
		s.refuses("is refused", "files", name)
	}
	for _, name := range []string{"../outside.txt", filepath.Join(repo.Dir, "outside.txt"), "out", "up/outside.txt", "up", "../*.txt", "../absent", "../.git/config"} {
		s.refuses("outside the root", "files", name)
	}
	for _, directory := range []string{"..", "up", repo.Dir, ".ssh"} {
		s.refuses("directory is", "files", "*", "diff", "HEAD", "directory", directory)
	}
	serve(t, "--root", repo.Dir).refuses("is refused", "files", ".git/config")
}

func TestNoFolderGlobOrDiffSendsOne(t *testing.T) {
	repo, root := guarded(t)
	s := serve(t, "--root", root.Dir)
	given := repo.Git("diff", "HEAD~1..HEAD", "--", "root", ":!root/innocent.txt")
	for _, named := range [][2]string{{"files", "."}, {"files", "**"}, {"files", "*"}, {"diff", "HEAD~1"}, {"diff", "HEAD~1..HEAD"}, {"diff", given}} {
		for _, strategy := range []string{"critique", "review"} {
			got, sent := s.ask(named[0], named[1], "strategy", strategy)
			testenv.Contains(t, sent, "needle()")
			testenv.Lacks(t, sent, hidden)
			testenv.Contains(t, got.Last.Content[0].Text, `.npmrc","reason":"may hold secrets"`)
		}
	}
}

func TestNoLookUpSendsOne(t *testing.T) {
	repo, root := guarded(t)
	root.Write("untracked.go", "needle "+hidden)
	needs := append(secretFiles, "needle", hidden, "../outside.txt", filepath.Join(repo.Dir, "outside.txt"), "out", "up/outside.txt", "env",
		"ignored.log", "untracked.go", "../.git/config", "innocent.txt:5-6", "--no-index", ":/outside.txt")
	s := serve(t, "--root", root.Dir, "--reviewers=1")
	for _, work := range [][2]string{{"files", "main.go"}, {"diff", "HEAD~1..HEAD"}} {
		for _, need := range needs {
			found := s.lookUp(need, work[0], work[1])
			testenv.Lacks(t, strings.ReplaceAll(found, hidden+": not found", ""), hidden, "innocent.txt:3")
			testenv.Equal(t, need+": told why not", strings.Contains(found, need+": not "), need != "needle")
		}
	}
	testenv.Lacks(t, s.lookUp(".", "files", "main.go"), ".env", ".ssh", "untracked.go", "ignored.log")
}

func TestWhatIsASecret(t *testing.T) {
	const data = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" + hidden
	begin := "-----BEGIN PRIVATE" + " KEY-----"
	for name, c := range map[string]struct{ content, verdict string }{
		"sign.py":          {"KEY = [\n    \"" + begin + "\",\n    \"" + data + "\",\n]\n", "uncertain"},
		"Sign.java":        {"b.append(\"" + begin + "\\n\");\nb.append(\"" + data + "\");\n", "uncertain"},
		".aws/deploy.py":   {hidden, "uncertain"},
		".env.js":          {hidden, "uncertain"},
		".env_prod":        {hidden, "holds"},
		".dockercfg":       {hidden, "holds"},
		"ci/kubeconfig":    {hidden, "holds"},
		"ci/registry.json": {`{"auths": {"r.example.com": {"auth": "dXNlcjpw` + hidden + `"}}}`, "holds"},
		"ci/cluster.yaml":  {"kind: Config\nclusters: []\nusers:\n- user:\n    token: abcdef" + hidden + "\n", "holds"},
		"ci/aws.ini":       {"[default]\naws_secret_access_key = " + hidden + strings.Repeat("a", 34) + "\n", "holds"},
		"ci/gcloud.json":   {`{"type": "authorized_user", "refresh_token": "1//0g` + hidden + `"}`, "holds"},
	} {
		repo := testenv.NewRepo(t).Write("a.go", "a()\n", name, c.content)
		s := serve(t, "--root", repo.Dir)
		testenv.Lacks(t, s.concludes(c.verdict, "diff", "HEAD"), hidden)
		repo.Git("add", "--all")
		testenv.Lacks(t, s.concludes(c.verdict, "diff", "staged"), hidden)
	}
	repo := testenv.NewRepo(t).Write("keys/id_rsa_loader.py", "HEADER = \""+begin+"\"\nload(HEADER, the_path_of_the_file)\n", "job.yaml", "kind: ConfigMap\nclusters: []\ntoken: placeholder\n")
	serve(t, "--root", repo.Dir).reads("job.yaml keys/id_rsa_loader.py", "diff", "HEAD")
}

func TestASecretThatIsRenamedStaysOne(t *testing.T) {
	repo := testenv.NewRepo(t).Write(".env", hidden).Commit("first").Write("settings.txt", hidden, "a.go", "a()\n")
	repo.Remove(".env")
	s := serve(t, "--root", repo.Dir)
	testenv.Lacks(t, s.concludes("holds", "diff", "HEAD"), hidden)
	repo.Git("add", "settings.txt")
	testenv.Lacks(t, s.concludes("holds", "diff", "HEAD"), hidden)
}
