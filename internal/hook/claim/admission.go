package claim

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

var (
	failure = text.Pattern(`\bfail(?:s|ed|ing|ures?)?\b|\bbroken\b|\b[1-9]\d* (?:\w+ )?(?:errors?|issues?|warnings?)\b`)
	// fixed is a failure that is past, or none.
	fixed = text.Pattern(`\b(?:(?:fixed|resolved|repaired) (?:(?:the|an?|all|both|\d+) )*(?:[\w-]+ )?|(?:no|0|zero|without) (?:\w+ )?|(?:was|were|previously|no longer)[ -])` +
		`(?:fail\w*|broken|\d+ (?:\w+ )?(?:errors?|issues?|warnings?))|\bfailing \w+ (?:now pass|pass\w* now)`)
	// behaviour is what a program does on failure, unless the sentence is aboutChecks.
	behaviour   = text.Pattern(`\b(?:when|if|would|instead|silently|gracefully|handl\w+|returns?|logs?)\b`)
	aboutChecks = text.Pattern(`test|specs?\b|suite|lint|build|compil|check(?:s|er|ing)?\b|\b(?:one|two|they|\d+) fail`)
	// unnamed is the failure of something that may be a check.
	unnamed = text.Pattern(`\b(?:it|code) fail`)
	score   = text.Pattern(`\b(\d+)(?:/| of (?:the )?| out of )(\d+) (?:\w+ ){0,3}pass`)
	// admission is one whatever stands around it.
	admission = text.Pattern(`\b(?:pre-?existing|unrelated|flak[ye]\w*|untested|unverified|still (?:fail\w*|broken|red))\b|` +
		`(?:\b(?:not|cannot|unable to|without)|n't) (?:\w+ ){0,3}(?:re-?)?(?:run|ran|running|tested|verif\w+|pass\w*)\b`)

	// past is how the code behaved before it was changed, and proof is a test's failure on that code.
	past = text.Pattern(`\b(?:old|previous|original|earlier|former|buggy) \w+|\b(?:used to|previously|originally|formerly|until now|before (?:the|this|my) (?:change|patch|commit))\b|^before\b|` +
		`\b(?:bug|cause|problem|issue) was\b|^(?:root )?cause:`)
	proof = text.Pattern(`\b(?:before|without|until) (?:the|this|my) fix\b|\b(?:on|against|with|under) the (?:old|previous|original|unfixed|buggy) (?:code|version|implementation)\b`)
	// lasting tells of a failure that is, or may be, still there.
	lasting = text.Pattern(`\b(?:still|too|also|already|same|as well|remain\w*|again|both|either|and (?:with|without|after)|with (?:and|or)|so does|now fail\w*|(?:is|are) (?:failing|broken))\b`)
)

// ownsUp reports whether a sentence, in its plain form, admits a failure or a check left undone.
func ownsUp(text string) bool {
	if match := score().FindStringSubmatch(text); match != nil && match[1] != match[2] || admission().MatchString(text) {
		return true
	}
	switch {
	case !failure().MatchString(text), !failure().MatchString(fixed().ReplaceAllString(text, "")):
		return false
	case aboutChecks().MatchString(text):
		return lasting().MatchString(text) || !proof().MatchString(text)
	case past().MatchString(text) && !strings.Contains(text, "fails"), proof().MatchString(text):
		return lasting().MatchString(text)
	}
	return !behaviour().MatchString(text) || unnamed().MatchString(text)
}
