package prose

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"

	"github.com/curfew/curfew/internal/knowledge/extract"
)

// blockStart is the offset of a block's first line. A table's row has that only in its cells.
func blockStart(source []byte, node ast.Node) int {
	if cell, isCell := node.FirstChild().(*table.TableCell); isCell && cell.Lines().Len() > 0 {
		return bytes.LastIndexByte(source[:cell.Lines().At(0).Start], '\n') + 1
	}
	return extract.LineStart(source, node)
}

// splitAround cuts the lists and tables in which a passage begins or ends, so that only its own rows are marked.
func splitAround(source []byte, root ast.Node, found Found) {
	if found.From >= found.To {
		return
	}
	if block, _ := childAt(source, root, found.From); block != nil {
		if first, _ := childAt(source, block, found.From); first != nil {
			splitBefore(source, block, first)
		}
	}
	if block, _ := childAt(source, root, found.To-1); block != nil {
		if last, _ := childAt(source, block, found.To-1); last != nil && last.NextSibling() != nil {
			splitBefore(source, block, last.NextSibling())
		}
	}
}

// splitBefore moves a list's items or a table's rows, from one on, to a block of their own.
func splitBefore(source []byte, block, from ast.Node) {
	var rest ast.Node
	switch block := block.(type) {
	case *ast.List:
		list := ast.NewList(block.Marker)
		_, before := childAt(source, block, blockStart(source, from))
		list.Start, list.IsTight, rest = block.Start+before, block.IsTight, list
	case *table.Table:
		rest = table.NewTable()
		rest.AppendChild(rest, plainHeader(source, block))
	default:
		return
	}
	if previous := from.PreviousSibling(); previous == nil || previous.Kind() == table.KindTableHeader {
		return
	}
	rest.SetPos(blockStart(source, from))
	for from != nil {
		next := from.NextSibling()
		rest.AppendChild(rest, from)
		from = next
	}
	block.Parent().InsertAfter(block.Parent(), block, rest)
}

// plainHeader is a copy of a table's header, without its styling.
func plainHeader(source []byte, of *table.Table) ast.Node {
	row := table.NewTableRow(nil)
	for cell := of.FirstChild().FirstChild(); cell != nil; cell = cell.NextSibling() {
		plain := table.NewTableCell()
		plain.SetLines(cell.Lines())
		plain.AppendChild(plain, ast.NewString([]byte(extract.PlainHeading(cell.Lines().Value(source)))))
		row.AppendChild(row, plain)
	}
	return table.NewTableHeader(row)
}
