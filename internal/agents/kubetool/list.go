package kubetool

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

// Listing asks for a page of a collection.
type Listing struct {
	Resource, Namespace          string
	LabelSelector, FieldSelector string
	Cursor                       string
	Limit                        int
	Wide                         bool
}

// Table is a page of a collection in the columns that kubectl get shows.
type Table struct {
	Columns []string
	Rows    [][]string
	Next    string
}

type named struct {
	Metadata struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
}

// serverTable has Items instead of Rows from an extension API server that cannot make tables.
type serverTable struct {
	Metadata metav1.ListMeta                `json:"metadata"`
	Columns  []metav1.TableColumnDefinition `json:"columnDefinitions"`
	Rows     []serverRow                    `json:"rows"`
	Items    []named                        `json:"items"`
}

type serverRow struct {
	Cells  []any `json:"cells"`
	Object named `json:"object"`
}

// List reads a page.
func (c *Client) List(ctx context.Context, l Listing) (Table, error) {
	resource, name, err := c.named(ctx, Ref{Resource: l.Resource})
	if err != nil {
		return Table{}, err
	}
	where, err := c.collection(resource, l.Namespace)
	if err != nil {
		return Table{}, err
	}
	if name != "" {
		l.FieldSelector = strings.TrimSuffix("metadata.name="+fields.EscapeValue(name)+","+l.FieldSelector, ",")
	}
	page, err := fetch[serverTable](ctx, c, request{
		path: where.path(), accept: jsonType + ";as=Table;g=meta.k8s.io;v=v1,",
		query: url.Values{"labelSelector": {
			l.LabelSelector,
		}, "fieldSelector": {l.FieldSelector}, "continue": {l.Cursor}, "limit": {strconv.Itoa(l.Limit)}},
	})
	if err != nil {
		return Table{}, err
	}
	return page.flatten(where.Namespaced && where.namespace == "", l.Wide), nil
}

func (s serverTable) flatten(acrossNamespaces, wide bool) Table {
	for _, item := range s.Items {
		s.Columns, s.Rows = []metav1.TableColumnDefinition{
			{Name: "Name"},
		}, append(s.Rows, serverRow{[]any{item.Metadata.Name}, item})
	}
	t := Table{Next: s.Metadata.Continue, Rows: make([][]string, len(s.Rows))}
	add := func(name string, cell func(serverRow) string) {
		t.Columns = append(t.Columns, strings.ToUpper(name))
		for i, row := range s.Rows {
			t.Rows[i] = append(t.Rows[i], cell(row))
		}
	}
	if acrossNamespaces {
		add("Namespace", func(row serverRow) string { return row.Object.Metadata.Namespace })
	}
	for i, column := range s.Columns {
		if wide || column.Priority == 0 {
			add(column.Name, func(row serverRow) string {
				if i >= len(row.Cells) || row.Cells[i] == nil {
					return ""
				}
				return fmt.Sprint(row.Cells[i])
			})
		}
	}
	return t
}
