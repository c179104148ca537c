package join

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/platform/input"
)

// readNamespaces gets each namespace by its name, which is all that a role in it allows, and so applies the selectors
// itself.
func (p *page) readNamespaces(names []string) (next *position, err error) {
	byLabel, labelErr := labels.Parse(p.Request.URL.Query().Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(p.Request.URL.Query().Get("fieldSelector"))
	if err := errors.Join(labelErr, fieldErr); err != nil {
		return nil, p.failure(http.StatusBadRequest, metav1.StatusReasonBadRequest, input.Excerpt(err.Error()))
	}
	accept, query := strings.ReplaceAll(p.accept, "PartialObjectMetadataList", "PartialObjectMetadata"), url.Values{}
	if strings.Contains(accept, "as=Table") {
		query.Set("includeObject", string(metav1.IncludeObject))
	}
	for batch := range slices.Chunk(names, askedAtOnce) {
		answers, err := p.fetchAll(batch, accept, func(string) url.Values { return query })
		if err != nil {
			return nil, err
		}
		for i, answer := range answers {
			if answer.large {
				return nil, p.brokeOff(batch[i])
			}
			if answer.part == nil {
				continue
			}
			_ = answer.part.Close()
			head, item, namespace, err := asItem(answer.body)
			if err != nil {
				return nil, p.brokeOff(batch[i])
			}
			if p.head == nil {
				p.head, p.from.Version = head, namespace.ResourceVersion
			}
			if !byLabel.Matches(labels.Set(namespace.Labels)) ||
				!byField.Matches(fields.Set{"metadata.name": namespace.Name, "status.phase": string(namespace.Status.Phase)}) {
				continue
			}
			if !p.fits(1) {
				return &position{Namespace: batch[i]}, nil
			}
			if err := p.take(head, item); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

// asItem reads a namespace, its metadata or its Table as the one item of a list.
func asItem(body []byte) (head *codec.ListHead, item []byte, namespace corev1.Namespace, err error) {
	head = &codec.ListHead{}
	envelope, err := codec.Decode(body, &namespace)
	if err != nil {
		return nil, nil, namespace, err
	}
	if envelope != nil {
		head.Kind, head.APIVersion = envelope.Kind+"List", envelope.APIVersion
		return head, envelope.Raw, namespace, nil
	}
	if namespace.Kind != "Table" {
		head.Kind, head.APIVersion = namespace.Kind+"List", namespace.APIVersion
		return head, body, namespace, nil
	}
	table := struct {
		*codec.ListHead
		Rows []json.RawMessage
	}{ListHead: head}
	if json.Unmarshal(body, &table) != nil || len(table.Rows) != 1 {
		return nil, nil, namespace, codec.ErrUnreadable
	}
	err = json.Unmarshal(table.Rows[0], &struct{ Object *corev1.Namespace }{&namespace})
	return head, table.Rows[0], namespace, err
}
