package report

import (
	"encoding/csv"
	"io"
	"strings"
	"time"
)

// File is a download. Write streams it, and may fail part-way.
type File struct {
	Name, ContentType string
	Write             func(io.Writer) error
}

// CSV is a file whose cells stay text in a spreadsheet.
func CSV(name string, rows func(write func(cells ...string) error) error) File {
	return File{name + ".csv", "text/csv; charset=utf-8", func(w io.Writer) error {
		// Without the mark, Excel reads UTF-8 in the local code page.
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
		sheet := csv.NewWriter(w)
		if err := rows(func(cells ...string) error {
			for i, cell := range cells {
				cells[i] = asText(cell)
			}
			return sheet.Write(cells)
		}); err != nil {
			return err
		}
		sheet.Flush()
		return sheet.Error()
	}}
}

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	if start := strings.TrimLeft(cell, " \t\r\n"); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
		return "'" + cell
	}
	return cell
}

// Stamp is a time as a file has it, or "" for none.
func Stamp(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
