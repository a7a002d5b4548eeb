package material

import (
	"cmp"
	"errors"

	"github.com/toby/mirror-mcp/internal/repo"
)

// A changedFile is what the two versions of a file say of it, which its patch may not reach.
type changedFile struct {
	repo.Change
	rank    rank
	refused error
	// omitted is set if the snapshot lacks its last edits, and says so itself.
	omitted bool
	// headers counts the versions that say that they are generated.
	headers int
}

// changedFiles returns those under a prefix, by their paths in the repository.
func (r *reader) changedFiles(prefix string) (map[string]*changedFile, error) {
	changes, err := r.Repo.Changes(r.ctx, r.Snapshot.Base, r.Snapshot.Work, prefix)
	if err != nil {
		return nil, err
	}
	files := map[string]*changedFile{}
	var wanted []*changedFile
	for _, c := range changes {
		f, name := &changedFile{Change: c, rank: rankOfEdited(c.Path())}, r.NameOf(c.Path())
		if files[c.Path()] = f; c.Old.Path == "" {
			f.rank = rankOfNew(name)
		}
		if f.refused = cmp.Or(r.filter.refuseChanged(name), refuseName(name)); cmp.Or(c.New.Mode, c.Old.Mode) == repo.Gitlink && !c.Old.IsFile() {
			f.refused = pointer
		}
		if f.refused == nil {
			wanted = append(wanted, f)
		}
	}
	for _, o := range r.Snapshot.Omitted {
		if f := files[o.Path]; f != nil {
			f.omitted = true
		}
	}
	if err := r.inspect(wanted); err != nil || r.Request.Use != ForReview {
		return files, err
	}
	return files, r.markGenerated(wanted)
}

// inspect reads both versions of each file, for a key, for binary content and for a generator's header.
func (r *reader) inspect(files []*changedFile) error {
	var ids []string
	var owners []*changedFile
	for _, f := range files {
		for _, side := range []repo.Entry{f.Old, f.New} {
			if side.IsFile() {
				ids, owners = append(ids, side.ID), append(owners, f)
			}
		}
	}
	return r.Repo.Blobs(r.ctx, ids, maxFileBytes, func(i int, data []byte) error {
		f := owners[i]
		content, _, err := decode(r.NameOf(f.Path()), data)
		switch replaced := f.New.IsFile() && ids[i] != f.New.ID; {
		case data == nil:
			err = oversized
		case replaced && (errors.Is(err, binaryFile) || errors.Is(err, binarySource)): // Text may have taken its place.
			err = nil
		case hasGeneratedHeader(content):
			f.headers++
		}
		f.refused = cmp.Or(f.refused, err)
		return nil
	})
}
