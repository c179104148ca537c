package mail

import (
	"errors"
	"net/textproto"
	"regexp"
	"strings"
	"time"
)

// smtpStep is a part of the conversation with a mail server.
type smtpStep int

const (
	connecting  smtpStep = iota
	introducing          // EHLO, STARTTLS, AUTH and MAIL
	addressing           // RCPT
	writing              // DATA
	ending               // the final dot
)

// The step does not tell what was refused: Postfix puts a refusal of the sender off until RCPT, Gmail gives its quota
// at DATA, and SES checks the sender last. So these read the enhanced status code (RFC 3463) and the words.
var (
	blamesQuota     = regexp.MustCompile(`(?i)^5\.4\.5 |sending (quota|limit)|daily .*(quota|limit)|QuotaExceeded`)
	blamesSettings  = regexp.MustCompile(`(?i)^5\.(7\.\d+|1\.[78]) |\b(sender|relay(ing)?|authenticat\w+) `)
	blamesRecipient = regexp.MustCompile(`^5\.(1\.([1-46]|10)|2\.[13]|3\.4|6\.\d+) `)
)

// outcome says what a failure at this step means. A refusal is final only if it clearly names the recipient or the
// content. Nothing has left, so trying any other again cannot send twice.
func (step smtpStep) outcome(err error) outcome {
	reply, replied := errors.AsType[*textproto.Error](err)
	if !replied || reply.Code < 400 {
		return step.unanswered()
	}
	switch {
	case reply.Code == 432 && strings.HasPrefix(reply.Msg, "4.3.2 "): // Microsoft 365's too many connections
		return outcome{problem: rateLimited, retryAfter: 2 * time.Second}
	case reply.Code < 500:
		return outcome{problem: NoAnswer}
	case blamesQuota.MatchString(reply.Msg):
		return outcome{problem: QuotaSpent}
	case step >= addressing && blamesRecipient.MatchString(reply.Msg):
		return outcome{problem: BadEmail}
	case step == addressing && !blamesSettings.MatchString(reply.Msg):
		return outcome{problem: BadEmail, guessed: true}
	}
	return outcome{problem: BadSettings}
}

func (step smtpStep) unanswered() outcome {
	switch step {
	case introducing:
		return outcome{problem: BadSettings}
	case ending:
		return outcome{problem: Unsure, perhapsSent: true}
	default:
		return outcome{problem: NoAnswer}
	}
}
