// Package outbox is the wing that holds what Curfew sends to the outside: e-mail and webhook posts. It delivers
// messages that others have decided on and worded.
package outbox
