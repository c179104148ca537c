package codec

import (
	"bytes"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

func TestAListThatIsReadAndWrittenInPiecesIsTheSameAndOneThatBrokeOffFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		list := corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "more"}}
		for _, text := range rapid.SliceOf(rapid.String()).Draw(t, "items") {
			list.Items = append(list.Items, corev1.ConfigMap{Data: map[string]string{"a": text}})
		}
		protobuf, envelope := rapid.Bool().Draw(t, "protobuf"), envelopeOf("ConfigMapList")
		if !protobuf {
			envelope = nil
		}
		body, err := encode(&list, envelope)
		must(err)

		var head ListHead
		var written bytes.Buffer
		var items []byte
		inJSON := JSONList{To: &written}
		must(ReadList(bytes.NewReader(body), protobuf, &head, func(item []byte) error {
			items = AppendProtobufItem(items, item)
			return inJSON.Add(&head, item)
		}))
		must(inJSON.End(&head))
		again := written.Bytes()
		if protobuf {
			again, err = ProtobufOpening(&head, len(items))
			must(err)
			again = append(again, items...)
		}
		var got corev1.ConfigMapList
		_, err = Decode(again, &got)
		must(err)
		if fmt.Sprint(got.ListMeta, got.Items) != fmt.Sprint(list.ListMeta, list.Items) {
			t.Fatalf("got %v", got)
		}

		cut := body[:len(body)-rapid.IntRange(5, 15).Draw(t, "lost bytes")]
		if ReadList(bytes.NewReader(cut), protobuf, &head, func([]byte) error { return nil }) == nil {
			t.Fatal("a part was taken for the whole")
		}
	})
}
