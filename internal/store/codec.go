package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// maxDocumentBytes is MongoDB's 16 MiB, less room for the command around a
// document. SQLite is held to it too, so that what works on one works on both.
const maxDocumentBytes = 16<<20 - 64<<10

// idField is the BSON name of Meta.ID.
const idField = "_id"

// record is an encoded document, ready to be written.
type record struct {
	id      string
	version int64
	doc     bson.Raw
}

var registry = func() *bson.Registry {
	r := bson.NewRegistry()
	rawJSON := reflect.TypeFor[json.RawMessage]()
	r.RegisterTypeEncoder(rawJSON, bson.ValueEncoderFunc(encodeRawJSON))
	r.RegisterTypeDecoder(rawJSON, bson.ValueDecoderFunc(decodeRawJSON))
	return r
}()

// encodeRawJSON keeps users' JSON as text, since BSON would round its numbers
// and limit its keys and depth.
func encodeRawJSON(_ bson.EncodeContext, w bson.ValueWriter, v reflect.Value) error {
	if v.IsNil() {
		return w.WriteNull()
	}
	return w.WriteString(string(v.Bytes()))
}

func decodeRawJSON(_ bson.DecodeContext, r bson.ValueReader, v reflect.Value) error {
	if r.Type() == bson.TypeNull {
		v.SetZero()
		return r.ReadNull()
	}
	text, err := r.ReadString()
	v.SetBytes([]byte(text))
	return err
}

// encoder keeps its writer's buffer from one document to the next.
type encoder struct {
	out  bytes.Buffer
	bson *bson.Encoder
}

var encoders = sync.Pool{New: func() any {
	e := &encoder{}
	e.bson = bson.NewEncoder(bson.NewDocumentWriter(&e.out))
	e.bson.SetRegistry(registry)
	e.bson.UseJSONStructTags()
	return e
}}

func encode[T any](doc *T) (bson.Raw, error) {
	const maxPooledBytes = 1 << 20
	e := encoders.Get().(*encoder)
	if err := e.bson.Encode(doc); err != nil {
		return nil, err // the encoder is left mid-document, so it is not reused
	}
	raw := e.out.Bytes()
	e.out = bytes.Buffer{}
	if len(raw) > maxDocumentBytes {
		return nil, fmt.Errorf("it takes %d bytes, and the most is %d", len(raw), maxDocumentBytes)
	}
	if len(raw) <= maxPooledBytes {
		encoders.Put(e)
	}
	return raw, nil
}

// decoder reads one document after another as a stream, through one buffer.
type decoder struct {
	in   bytes.Reader
	bson *bson.Decoder
}

var decoders = sync.Pool{New: func() any {
	d := &decoder{}
	d.bson = bson.NewDecoder(bson.NewDocumentReader(&d.in))
	d.bson.SetRegistry(registry)
	d.bson.UseJSONStructTags()
	return d
}}

func decode[T any](raw bson.Raw) (*T, error) {
	// Bytes left over would be read as the start of another caller's document.
	if len(raw) < 4 || int(binary.LittleEndian.Uint32(raw)) != len(raw) {
		return nil, errors.New("its length is wrong")
	}
	d := decoders.Get().(*decoder)
	d.in.Reset(raw)
	doc := new(T)
	if err := d.bson.Decode(doc); err != nil {
		return nil, err // the decoder is left mid-document, so it is not reused
	}
	d.in.Reset(nil)
	decoders.Put(d)
	return doc, nil
}
