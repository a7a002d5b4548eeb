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
	// vague is set if it may not be about a run of the check, as with "everything passes". Only a failed run speaks against it.
	vague bool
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
	// allPasses is a claim that does not say what passes.
	allPasses = text.Pattern(opening + `(everything|all(?: (?:the )?checks)?|(?:all )?(?:\d+|\d+/\d+)(?: checks)?|they all)` +
		`:? (?:(?:now|still|are|is) )*(?:pass(?:es|ed|ing)?|green)` + closing)
	// marked is a claim with a tick or OK in the place of a verb, and perhaps a score.
	marked = text.Pattern(`^,? ?(tick )?(` + subject + `) ?[:,]?( tick| ok)?(?: \(?(\d+)/(\d+)\)?)?( tick)? ?[,.!]?$`)
	whole  = text.Pattern(`^(?:(?:all|the|of|every|full|whole|entire|test|cases|checks?|and|[+&]|` + `tests|suites?|specs|pytest|builds?|compil\w+|lint\w*|typechecks?),? ?)+$`)

	// hedge makes a sentence advice, a plan, a condition, hearsay or a tale of another time or place.
	hedge = text.Pattern(`\b(?:if|once|when|whenever|until|unless|whether|assum\w+|should|would|will|could|can|may|might|must|needs?|wants?|let|please|` +
		`ensur\w+|sure|verify|confirm|check that|so that|expect\w*|hope\w*|likely|probably|think|believe|requir\w+|means?|goal|` +
		`says?|said|claim\w*|report\w*|according|your?|before|earlier|previously|already|originally|baseline|ci|upstream|on (?:main|master)|` +
		`not|never|only|most|some|other|remaining|except|but|though|although|even|because)\b|n't\b|'ll\b|^(?:then )?(?:run|make|get|keep)\b`)
	// planned is a heading, or the line before a list, under which nothing is a report.
	planned = text.Pattern(`\b(?:next|plan|planned|to-?do|criteria|checklist|steps?|done when|definition|example|suggest\w*|recommend\w*|propos\w+|message|description|draft)\b`)
)

// claims returns what a message says has passed. One that owns up to a failure, or to not having looked, claims nothing.
func claims(message string) (found []claim) {
	if !mayClaim(strings.ToLower(message)) {
		return nil
	}
	for sentence, reported := range sentences(message) {
		text := plain(sentence)
		if ownsUp(text) || strings.ContainsAny(sentence, "❌✗✘🔴") && aboutChecks().MatchString(text) {
			return nil
		}
		if !reported || !mayClaim(strings.ToLower(sentence)) || strings.HasSuffix(text, "?") || hedge().MatchString(text) {
			continue
		}
		for _, c := range claimsOf(sentence, text) {
			if c.check != 0 && !slices.ContainsFunc(found, func(f claim) bool { return f.check == c.check && f.partial == c.partial && f.vague == c.vague }) {
				found = append(found, c)
			}
		}
	}
	return found
}

// claimsOf returns the claims of a sentence that is a report, and whose plain form is text.
func claimsOf(sentence, text string) (found []claim) {
	add := func(subjects string, vague bool) {
		for word := range strings.FieldsSeq(strings.ReplaceAll(subjects, ",", "")) {
			found = append(found, claim{nouns[word], sentence, !whole().MatchString(subjects) || strings.Contains(text, "("), vague})
		}
	}
	for _, subjects := range subjectsIn(text) {
		add(subjects, false)
	}
	if match := marked().FindStringSubmatch(plain(ticks.Replace(sentence))); match != nil && match[1]+match[3]+match[6] != "" && match[4] == match[5] {
		add(match[2], match[4] == "") // With no score, it may say only that the tests were written.
	}
	if match := allPasses().FindStringSubmatch(text); match != nil && found == nil {
		found = append(found, claim{tests, sentence, !strings.HasPrefix(text, match[1]) || strings.ContainsAny(text, "(0123456789"), true})
	}
	return found
}

var ticks = strings.NewReplacer("✅", " tick ", "✓", " tick ", "✔", " tick ", "🟢", " tick ")

// mayClaim spares most text the patterns.
func mayClaim(lower string) bool {
	return strings.ContainsAny(lower, "✅✓✔🟢") ||
		slices.ContainsFunc([]string{"pass", "green", "clean", "succe", "builds", "compiles", ": ok"}, func(word string) bool { return strings.Contains(lower, word) })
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
