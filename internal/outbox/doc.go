// Package outbox is the wing that holds what Curfew tells people away from their own work: e-mail, webhook posts and
// the alerts for admins. It delivers messages that others have decided on and worded.
package outbox
