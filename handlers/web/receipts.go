package web

import (
	"encoding/json"

	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/views/pages"
)

// Receipts adds a holder's own page of a grant.
func (s *Site) Receipts(receipts *receipt.Service) {
	s.get("/account/grants/:id", func(r *request) error {
		found, err := receipts.Own(r.ctx, r.Actor, r.now, r.id("id"))
		if err != nil || r.value("format") != "" {
			return r.downloadReceipt(found, err)
		}
		return r.page("receipt.title", pages.OwnReceipt(found))
	})
}

func (r *request) downloadReceipt(found receipt.Receipt, err error) error {
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(struct {
		Receipt receipt.Receipt `json:"receipt"`
	}{found}, "", "  ")
	return r.download(textFile("receipt_"+found.Grant.ID.String()+".json", "application/json", content), err)
}
