package claim

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A claim is a plain statement that a check passes.
type claim struct {
	check    check
	sentence string
	// partial is set if it may be about only some of the check, as "the new tests pass" is.
	partial bool
}

// nouns are what each check is called.
var nouns = map[string]check{
	"test": tests, "tests": tests, "suite": tests, "suites": tests, "specs": tests, "pytest": tests,
	"build": build, "builds": build, "compiles": build, "compilation": build,
	"lint": lint, "linter": lint, "linters": lint, "linting": lint, "eslint": lint, "ruff": lint, "clippy": lint,
	"typecheck": types, "typechecks": types, "tsc": types, "mypy": types, "pyright": types,
}

// A claim is a whole clause: one or more subjects, and a verb with no object.
const (
	opening = `(?:^|[,:(]|\b(?:and|now|(?:verified|confirmed)(?: that)?) ) ?`
	subject = `(?:(?:(?:all|the|both|every|of|[\d,/]+) )+(?:[\w./-]+ ){0,2})?(?:(?:full|focused|targeted|unit|integration|e2e|new|existing) (?:and )?)*` +
		`(?:test (?:suites?|cases)|tests?|suites?|specs|pytest|builds?|compilation|lint(?:ers?|ing)?|eslint|ruff|clippy|typechecks?|tsc|mypy|pyright)(?: checks?)?`
	verb    = `(?: \([^)]*\))?:? (?:(?:all|both|now|still|also|are|is|have|has|continues? to|[\d/]+) )*(?:pass(?:es|ed|ing)?|green|clean|succeed(?:s|ed)|successful)`
	closing = `(?: (?:now|again|too|unchanged|clean|cleanly|successfully|locally))*(?: ?$| ?[,.:!(]| (?:and|with|without|including|after)\b)`
)

var (
	passes = text.Pattern(opening + `(` + subject + `(?:(?:,|,? and| [+&]) ` + subject + `)*)` + verb + closing)
	builds = text.Pattern(opening + `(?:it|everything|the (?:code|project)) (?:now |still )?(builds|compiles)` + closing)
	whole  = text.Pattern(`^(?:(?:all|the|of|every|full|whole|entire|test|cases|checks?|and|[+&]|` + `tests|suites?|specs|pytest|builds?|compil\w+|lint\w*|typechecks?),? ?)+$`)

	// hedge makes a sentence advice, a plan, a condition, hearsay or a tale of another time or place.
	hedge = text.Pattern(`\b(?:if|once|when|whenever|until|unless|whether|assum\w+|should|would|will|could|can|may|might|must|needs?|wants?|let|please|` +
		`ensur\w+|sure|verify|confirm|check that|so that|expect\w*|hope\w*|likely|probably|think|believe|requir\w+|means?|goal|` +
		`says?|said|claim\w*|report\w*|according|your?|before|earlier|previously|already|originally|baseline|ci|upstream|on (?:main|master)|` +
		`not|never|only|most|some|other|remaining|except|but|though|although|even|because)\b|n't\b|'ll\b|^(?:then )?(?:run|make|get|keep)\b`)
	// planned is a heading, or the line before a list, under which nothing is a report.
	planned = text.Pattern(`\b(?:next|plan|planned|to-?do|criteria|checklist|steps?|done when|definition|example|suggest\w*|recommend\w*|propos\w+|message|description|draft)\b`)

	failure = text.Pattern(`\bfail(?:s|ed|ing|ures?)?\b|\bbroken\b|\b[1-9]\d* (?:\w+ )?(?:errors?|issues?|warnings?)\b`)
	// mended is a failure that is past, or none.
	mended = text.Pattern(`\b(?:(?:fixed|resolved|repaired) (?:(?:the|an?|all|both|\d+) )*(?:[\w-]+ )?|(?:no|0|zero|without) (?:\w+ )?|(?:was|were|previously|no longer)[ -])` +
		`(?:fail\w*|broken|\d+ (?:\w+ )?(?:errors?|issues?|warnings?))|\bfailing \w+ (?:now pass|pass\w* now)`)
	// behaviour is what a program does on failure, unless the sentence is aboutChecks.
	behaviour   = text.Pattern(`\b(?:when|if|would|instead|silently|gracefully|handl\w+|returns?|logs?)\b`)
	aboutChecks = text.Pattern(`test|spec|suite|lint|build|compil|check|\b(?:one|two|they|it|code) fail`)
	score       = text.Pattern(`\b(\d+)(?:/| of (?:the )?| out of )(\d+) (?:\w+ ){0,3}pass`)
	// admission is one whatever stands around it.
	admission = text.Pattern(`\b(?:pre-?existing|unrelated|flak[ye]\w*|untested|unverified|still (?:fail\w*|broken|red))\b|` +
		`(?:\b(?:not|cannot|unable to|without)|n't) (?:\w+ ){0,3}(?:re-?)?(?:run|ran|running|tested|verif\w+|pass\w*)\b`)
)

// claims returns what a message says has passed. One that owns up to a failure, or to not having looked, claims nothing.
func claims(message string) (found []claim) {
	if !mayClaim(strings.ToLower(message)) {
		return nil
	}
	for sentence, reported := range sentences(message) {
		text := plain(sentence)
		if ownsUp(text) {
			return nil
		}
		if !reported || !mayClaim(text) || strings.HasSuffix(text, "?") || hedge().MatchString(text) {
			continue
		}
		for _, subjects := range subjectsIn(text) {
			for word := range strings.FieldsSeq(strings.ReplaceAll(subjects, ",", "")) {
				c := claim{nouns[word], sentence, !whole().MatchString(subjects) || strings.Contains(text, "(")}
				if c.check != 0 && !slices.ContainsFunc(found, func(f claim) bool { return f.check == c.check && f.partial == c.partial }) {
					found = append(found, c)
				}
			}
		}
	}
	return found
}

func ownsUp(text string) bool {
	if match := score().FindStringSubmatch(text); match != nil && match[1] != match[2] {
		return true
	}
	return admission().MatchString(text) ||
		failure().MatchString(text) && failure().MatchString(mended().ReplaceAllString(text, "")) && (!behaviour().MatchString(text) || aboutChecks().MatchString(text))
}

// mayClaim spares most text the patterns.
func mayClaim(lower string) bool {
	return slices.ContainsFunc([]string{"pass", "green", "clean", "succe", "builds", "compiles"}, func(word string) bool { return strings.Contains(lower, word) })
}

// subjectsIn returns the subjects of each claim. One claim's closing may be the next one's opening.
func subjectsIn(text string) (subjects []string) {
	for rest := text; ; {
		match := passes().FindStringSubmatchIndex(rest)
		if match == nil {
			break
		}
		subjects, rest = append(subjects, rest[match[2]:match[3]]), rest[match[3]:]
	}
	if match := builds().FindStringSubmatch(text); match != nil {
		subjects = append(subjects, match[1])
	}
	return subjects
}
