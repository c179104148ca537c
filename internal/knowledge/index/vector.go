package index

import "math"

// Vector is an embedding at one signed byte per dimension, which keeps its direction in a quarter of the memory.
type Vector struct {
	values []byte
	norm   float32
}

// Quantize gives the bytes in which an embedding is stored.
func Quantize(embedding []float32) []byte {
	largest := math.SmallestNonzeroFloat64
	for _, value := range embedding {
		largest = max(largest, math.Abs(float64(value)))
	}
	values := make([]byte, len(embedding))
	for i, value := range embedding {
		values[i] = byte(int8(math.Round(float64(value) / largest * math.MaxInt8)))
	}
	return values
}

// NewVector takes what Quantize gave, or nil.
func NewVector(values []byte) Vector {
	return Vector{values: values, norm: float32(math.Sqrt(float64(dot(values, values))))}
}

func (v Vector) empty() bool { return v.norm == 0 }

func dot(a, b []byte) (sum int) {
	b = b[:len(a)]
	for i, value := range a {
		sum += int(int8(value)) * int(int8(b[i]))
	}
	return sum
}

// leastCloseness keeps out the nearest neighbours of a query that has none.
const leastCloseness = 0.2

// fuse lets a passage's vector make up part of what its words lack. Models differ in the cosine that they give
// unrelated texts, so closeness is measured from this query's mean cosine up to 1.
func (x *Index) fuse(query Vector, scores []float32) {
	cosines, release := borrow(len(scores))
	defer release()
	sum, n := 0.0, 1.0 // as if one passage were orthogonal, so that a lone one can still be close
	for slot, e := range x.slots {
		if e == nil || e.vectors == nil {
			continue
		}
		if v := e.vectors[slot-e.first]; !v.empty() && len(v.values) == len(query.values) {
			cosines[slot] = float32(dot(v.values, query.values)) / (v.norm * query.norm)
			sum, n = sum+float64(cosines[slot]), n+1
		}
	}
	mean := float32(max(sum/n, 0))
	for slot, cosine := range cosines {
		if closeness := min((cosine-mean)/(1-mean), 1); closeness >= leastCloseness {
			// Similarity squares what is lacking, so the root leaves a passage with no word in common at its closeness.
			scores[slot] = 1 - (1-scores[slot])*float32(math.Sqrt(float64(1-closeness)))
		}
	}
}
