// Package workflow is the wing that holds what spans several other wings: requests and their decisions, the bell,
// notices by e-mail, receipts, the configuration file, reports and retention.
package workflow
