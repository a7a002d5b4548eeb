package thread

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
)

// parseRedisAddress returns an address in the one form that redigo reads. Its errors
// quote no part of the address, since any could be part of a password.
func parseRedisAddress(address string) (*url.URL, error) {
	errForm := errors.New("write the address as redis://[USER:PASSWORD@]HOST[:PORT][/DB], with the password percent-encoded and a number for DB")
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errForm
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errForm
	}
	db := strings.Trim(u.Path, "/")
	// Other clients take these options. None that says where text goes, or how safely, is skipped.
	for name, values := range options {
		for _, value := range values {
			switch strings.ToLower(name) {
			case "db", "database":
				if db != "" && db != value {
					return nil, errors.New("the address names two databases; keep one")
				}
				db = value
			case "ssl", "tls":
				if wanted, err := strconv.ParseBool(value); (wanted || err != nil) && u.Scheme != "rediss" {
					return nil, errors.New("for TLS, start the address with rediss://")
				}
			case "username", "password":
				return nil, errForm
			}
		}
	}
	if _, err := strconv.ParseUint(db, 10, 31); err != nil && db != "" {
		return nil, errForm
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: "/" + db}, nil
}
