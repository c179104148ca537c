package join

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/kube/codec"
)

// smallPart is the most of a namespace's answer that is fetched ahead of its turn.
const smallPart = 512 << 10

// fetched is a namespace's answer in memory. Its exchange stays open, so that a revoke still stops it.
type fetched struct {
	part  *gateway.Exchange // nil if the namespace gave no answer, or too large a one
	body  []byte
	large bool
}

// fetchAll asks some namespaces at the same time, and gives the answers in their order.
func (p *page) fetchAll(names []string, accept string, query func(namespace string) url.Values) ([]fetched, error) {
	answers := make([]fetched, len(names))
	var fetching errgroup.Group
	for i, name := range names {
		fetching.Go(func() error {
			release, err := p.fetching.Acquire(p.ctx, p.Caller.AccountID, askedAtOnce)
			if err != nil {
				return err
			}
			defer release()
			answers[i], err = p.fetch(name, accept, query(name))
			return err
		})
	}
	err := fetching.Wait()
	return answers, err
}

func (p *page) fetch(namespace, accept string, query url.Values) (fetched, error) {
	part, err := p.open(namespace, accept, query)
	if part == nil {
		return fetched{}, err
	}
	body, err := io.ReadAll(io.LimitReader(part.Response.Body, smallPart+1))
	if err != nil {
		return fetched{}, p.brokeOff(namespace)
	}
	if len(body) > smallPart {
		_ = part.Close() // it is asked for again at its turn
		return fetched{large: true}, nil
	}
	return fetched{part: part, body: body}, nil
}

func (p *page) brokeOff(namespace string) error {
	if cut := p.Whole.CutReason(); cut != nil {
		return cut
	}
	return p.failure(http.StatusBadGateway, "", "the answer for the namespace "+namespace+" broke off")
}

// readParts reads every namespace at the version of the first, so that a watch can start from the joined list. While
// their answers are small it fetches several at once. A large one is passed on as it arrives. It gives where the next
// page starts, or nil after the last.
func (p *page) readParts(names []string) (next *position, err error) {
	for large := true; len(names) > 0; {
		batch, answers := names[:1], []fetched{{large: true}}
		if p.head != nil && !large {
			batch = names[:min(len(names), askedAtOnce)]
			answers, err = p.fetchAll(batch, p.accept, p.queryFor)
			if err != nil {
				return nil, err
			}
		}
		names = names[len(batch):]
		for i, answer := range answers {
			if answer.large {
				next, large, err = p.stream(batch[i])
			} else if answer.part != nil {
				next, err = p.passFetched(batch[i], answer)
			}
			if next != nil || err != nil {
				return next, err
			}
		}
	}
	return nil, nil
}

func (p *page) queryFor(namespace string) url.Values {
	query := p.partQuery()
	query.Del("continue")
	if p.limit > 0 {
		query.Set("limit", strconv.Itoa(max(p.limit-p.count, 1)))
	}
	if namespace == p.from.Namespace && p.from.Continue != "" {
		query.Set("continue", p.from.Continue)
	} else if p.from.Version != "" {
		query.Set("resourceVersion", p.from.Version)
		query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
	}
	return query
}

// stream also reports whether the namespace's answer was a large one.
func (p *page) stream(namespace string) (next *position, large bool, err error) {
	part, err := p.open(namespace, p.accept, p.queryFor(namespace))
	if part == nil {
		return nil, false, err
	}
	defer part.Close()
	if !p.fits(1) {
		return &position{Namespace: namespace}, false, nil
	}
	head, size := &codec.ListHead{}, 0
	err = p.readList(namespace, part, part.Response.Body, head, func(item []byte) error {
		size += len(item)
		return part.Send(func() error { return p.take(head, item) })
	})
	return p.after(namespace, head), size > smallPart, err
}

func (p *page) passFetched(namespace string, answer fetched) (*position, error) {
	defer answer.part.Close()
	head := &codec.ListHead{}
	var items [][]byte
	err := p.readList(namespace, answer.part, bytes.NewReader(answer.body), head, func(item []byte) error {
		items = append(items, slices.Clone(item))
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !p.fits(len(items)) {
		return &position{Namespace: namespace}, nil
	}
	for _, item := range items {
		if err := answer.part.Send(func() error { return p.take(head, item) }); err != nil {
			return nil, err
		}
	}
	return p.after(namespace, head), nil
}

func (p *page) readList(
	namespace string, part *gateway.Exchange, body io.Reader, head *codec.ListHead, each func([]byte) error,
) error {
	err := codec.ReadList(body, codec.InProtobuf(part.Response.Header), head, each)
	if _, refused := errors.AsType[*gateway.Refusal](err); err != nil && !refused {
		return p.brokeOff(namespace)
	}
	return err
}

// after notes the head of a part that has been passed on, and gives where the next page starts if the part goes on.
func (p *page) after(namespace string, head *codec.ListHead) *position {
	if p.head == nil {
		p.head, p.from.Version = head, cmp.Or(p.from.Version, head.Metadata.ResourceVersion)
	}
	if head.Metadata.Continue == "" {
		return nil
	}
	return &position{Namespace: namespace, Continue: head.Metadata.Continue}
}
