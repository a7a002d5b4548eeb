package review

import "cmp"

// Calls returns the fewest and the most model calls that a review takes at depth 1, with no history.
func Calls(reviewers, parts int, reproduce bool) (fewest, most int) {
	const (
		eachReviewer = 1 + lookUpRounds + 1 // The last is for a reply that could not be read.
		merges       = 1
		eachCheck    = 2 // Before and after its look-up.
		eachScript   = 3 // The same, and once more if the script is broken.
	)
	fewest = parts * cmp.Or(reviewers, ReviewersPerDepth)
	if most = fewest*eachReviewer + merges + checksPerDepth*eachCheck; reproduce {
		most += scriptsPerDepth * eachScript
	}
	return fewest, most
}
