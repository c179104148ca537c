// Package platform is the wing that holds plumbing that knows nothing of grants or clusters, such as the database, who
// is acting, errors for people, typed input, paging, secrets, rate limits and child processes. It imports no
// other wing.
package platform
