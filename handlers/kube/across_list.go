package kube

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/curfew/curfew/internal/platform/input"
)

// bookmark is the continue token of a joined list. It holds nothing secret: each page is authorised afresh.
type bookmark struct {
	Version   string `json:"rv,omitempty"`
	Namespace string `json:"namespace"`
	Continue  string `json:"continue,omitempty"` // the cluster's own, within that namespace
}

func (b bookmark) String() string {
	text, _ := json.Marshal(b) // strings always encode
	return base64.RawURLEncoding.EncodeToString(text)
}

// resume gives where the page starts, the namespaces that are left, and the page's size, which is 0 for no limit.
func (a *across) resume() (from bookmark, left []string, limit int, err error) {
	query := a.r.URL.Query()
	if token := query.Get("continue"); token != "" {
		if text, err := base64.RawURLEncoding.DecodeString(token); err != nil || json.Unmarshal(text, &from) != nil {
			return from, nil, 0, a.failure(http.StatusBadRequest,
				metav1.StatusReasonBadRequest, "the continue token is not valid")
		}
	}
	at, _ := slices.BinarySearch(a.names, from.Namespace)
	return from, a.names[at:], max(0, input.Number(query.Get("limit"))), nil
}

// list reads every namespace at the moment of the first, so that a watch can start from the joined list's version.
func (a *across) list() error {
	from, left, limit, err := a.resume()
	if err != nil {
		return err
	}
	var joined *list
	for len(left) > 0 {
		batch := left[:1]
		if joined != nil && limit == 0 {
			batch = left
		} else if joined != nil {
			batch = left[:min(len(left), askedAtOnce)]
		}
		parts, err := inParallel(batch, func(namespace string) (*list, error) { return a.part(namespace, from) })
		if left = left[len(batch):]; err != nil {
			return err
		}
		for i, part := range parts {
			switch {
			case part == nil:
				continue
			case joined == nil:
				joined, from.Version = part, cmp.Or(from.Version, part.Metadata.ResourceVersion)
			case limit > 0 && joined.size()+part.size() > limit:
				return a.sendPage(joined, bookmark{Version: from.Version, Namespace: batch[i]})
			default:
				joined.Items, joined.Rows = append(joined.Items, part.Items...), append(joined.Rows, part.Rows...)
			}
			if part.Metadata.Continue != "" {
				return a.sendPage(joined, bookmark{from.Version, batch[i], part.Metadata.Continue})
			}
		}
	}
	if joined == nil {
		return errNoPart
	}
	return a.sendPage(joined, bookmark{Version: from.Version})
}

func (a *across) sendPage(joined *list, next bookmark) error {
	if joined.Metadata = (metav1.ListMeta{ResourceVersion: next.Version}); next.Namespace != "" {
		joined.Metadata.Continue = next.String()
	}
	return a.send(joined)
}

func (a *across) part(namespace string, from bookmark) (*list, error) {
	query := a.r.URL.Query()
	query.Del("continue")
	if namespace == from.Namespace && from.Continue != "" {
		query.Set("continue", from.Continue)
	} else if from.Version != "" {
		query.Set("resourceVersion", from.Version)
		query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
	}
	body, err := a.fetch(a.r.Context(), namespace, query)
	if body == nil {
		return nil, err
	}
	part := &list{}
	part.envelope, err = decode(body, part)
	return part, err
}

// listNamespaces gets each namespace by its name, which is all that a role in it allows, and so applies the selectors
// itself.
func (a *across) listNamespaces() error {
	_, left, limit, err := a.resume()
	if err != nil {
		return err
	}
	byLabel, labelErr := labels.Parse(a.r.URL.Query().Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(a.r.URL.Query().Get("fieldSelector"))
	if err := cmp.Or(labelErr, fieldErr); err != nil {
		return a.failure(http.StatusBadRequest, metav1.StatusReasonBadRequest, input.Excerpt(err.Error()))
	}
	a.r = a.r.Clone(a.r.Context())
	a.r.Header.Set("Accept",
		strings.ReplaceAll(a.r.Header.Get("Accept"), "PartialObjectMetadataList", "PartialObjectMetadata"))
	query := url.Values{}
	if strings.Contains(a.r.Header.Get("Accept"), "as=Table") {
		query.Set("includeObject", string(metav1.IncludeObject))
	}
	bodies, err := inParallel(left, func(name string) ([]byte, error) { return a.fetch(a.r.Context(), name, query) })
	if err != nil {
		return err
	}
	var joined *list
	for i, body := range bodies {
		if body == nil {
			continue
		}
		one, namespace, err := asList(body)
		if err != nil {
			return err
		} else if joined == nil {
			joined = &list{TypeMeta: one.TypeMeta, Columns: one.Columns, envelope: one.envelope}
			joined.Metadata.ResourceVersion = namespace.ResourceVersion
		}
		if !byLabel.Matches(labels.Set(namespace.Labels)) ||
			!byField.Matches(fields.Set{"metadata.name": namespace.Name, "status.phase": string(namespace.Status.Phase)}) {
			continue
		} else if limit > 0 && joined.size() == limit {
			joined.Metadata.Continue = bookmark{Namespace: left[i]}.String()
			break
		}
		joined.Items, joined.Rows = append(joined.Items, one.Items...), append(joined.Rows, one.Rows...)
	}
	if joined == nil {
		return errNoPart
	}
	return a.send(joined)
}

// asList makes a list of one of a namespace, of its metadata or of its Table.
func asList(body []byte) (one list, namespace corev1.Namespace, err error) {
	if one.envelope, err = decode(body, &namespace); err != nil {
		return one, namespace, err
	}
	switch {
	case one.envelope != nil:
		one.Items, one.envelope.Kind = []json.RawMessage{one.envelope.Raw}, one.envelope.Kind+"List"
	case namespace.Kind != "Table":
		one.Items, one.Kind, one.APIVersion = []json.RawMessage{body}, namespace.Kind+"List", namespace.APIVersion
	case json.Unmarshal(body, &one) != nil || len(one.Rows) != 1:
		err = errUnreadable
	default:
		err = json.Unmarshal(one.Rows[0], &struct{ Object *corev1.Namespace }{&namespace})
	}
	return one, namespace, err
}
