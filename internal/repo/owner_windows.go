package repo

import "io/fs"

// isOurs is true of both folders that Windows offers, since each user has their own.
func isOurs(fs.FileInfo) bool { return true }
