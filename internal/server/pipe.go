package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastBatchVersion is the last protocol version that has batches.
const lastBatchVersion = "2025-03-26"

// A pipe is the stdio transport. It stands in for the SDK's, which ends at the
// first bad line and drops the replies that are due at the end of input.
type pipe struct {
	in       *bufio.Reader
	onEnd    func()
	messages chan jsonrpc.Message
	closed   chan struct{}
	close    func()
	version  string // From initialize. Only the reader uses it.

	writing sync.Mutex
	out     io.Writer

	mu    sync.Mutex
	due   map[jsonrpc.ID]*dueReply
	ended bool // The input has.
}

// A dueReply is one that the client is waiting for.
type dueReply struct {
	line      *replyLine
	cancelled bool
}

// A replyLine gathers the replies to one line of input.
type replyLine struct {
	batch   bool
	waiting int
	replies [][]byte
}

// newPipe returns a pipe that calls onEnd when its input ends.
func newPipe(in io.Reader, out io.Writer, onEnd func()) *pipe {
	closed := make(chan struct{})
	return &pipe{
		in:       bufio.NewReaderSize(in, 64<<10),
		out:      out,
		onEnd:    onEnd,
		messages: make(chan jsonrpc.Message),
		closed:   closed,
		close:    sync.OnceFunc(func() { close(closed) }),
		due:      map[jsonrpc.ID]*dueReply{},
	}
}

func (p *pipe) Connect(context.Context) (mcp.Connection, error) {
	go p.listen()
	return p, nil
}

func (p *pipe) listen() {
	for {
		frames, batch, err := readFrames(p.in)
		for _, message := range p.admit(frames, batch) {
			select {
			case p.messages <- message:
			case <-p.closed:
				return
			}
		}
		if err != nil {
			p.onEnd()
			p.mu.Lock()
			p.ended = true
			p.mu.Unlock()
			p.closeIfDone()
			return
		}
	}
}

// closeIfDone tells the SDK of the end of input only once no reply is due.
func (p *pipe) closeIfDone() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended && len(p.due) == 0 {
		p.close()
	}
}

// admit notes the replies that a line of input is due, and returns its messages for the SDK.
func (p *pipe) admit(frames []frame, batch bool) (messages []jsonrpc.Message) {
	if batch && p.version > lastBatchVersion {
		frames, batch = []frame{refuse(outline{}, "this protocol version has no batches; send one message a line")}, false
	}
	line := &replyLine{batch: batch}
	p.mu.Lock()
	for _, f := range frames {
		if request, ok := f.message.(*jsonrpc.Request); ok && !p.note(request, line) {
			f = refuse(outline{}, "this id belongs to a request that is still running")
		}
		if f.message != nil {
			messages = append(messages, f.message)
		}
		if f.refusal != nil {
			data, _ := jsonrpc.EncodeMessage(f.refusal) // It holds only an id and our own words.
			line.replies = append(line.replies, data)
		}
	}
	ready := line.encode()
	p.mu.Unlock()
	_ = p.writeLine(ready) // The SDK's next write fails too, and ends the session.
	return messages
}

// note records what a request means for the pipe. It reports false if its id is taken.
func (p *pipe) note(request *jsonrpc.Request, line *replyLine) bool {
	var params struct {
		ProtocolVersion string
		RequestID       any
	}
	if request.Method == "initialize" && json.Unmarshal(request.Params, &params) == nil {
		p.version = params.ProtocolVersion
	}
	if request.Method == "notifications/cancelled" && json.Unmarshal(request.Params, &params) == nil {
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil && p.due[id] != nil {
			p.due[id].cancelled = true
		}
	}
	if !request.IsCall() {
		return true
	}
	if p.due[request.ID] != nil {
		return false
	}
	p.due[request.ID] = &dueReply{line: line}
	line.waiting++
	return true
}

// encode returns the line once all its replies have come.
func (l *replyLine) encode() []byte {
	switch {
	case l.waiting > 0 || len(l.replies) == 0:
		return nil
	case l.batch:
		return append(append([]byte("["), bytes.Join(l.replies, []byte(","))...), ']')
	default:
		return l.replies[0]
	}
}

func (p *pipe) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-p.messages:
		return message, nil
	case <-p.closed:
		return nil, io.EOF
	}
}

func (p *pipe) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return p.writeLine(data)
	}
	p.mu.Lock()
	if due := p.due[response.ID]; due != nil {
		defer p.closeIfDone()
		delete(p.due, response.ID)
		due.line.waiting--
		if !due.cancelled {
			due.line.replies = append(due.line.replies, data)
		}
		data = due.line.encode()
	}
	p.mu.Unlock()
	return p.writeLine(data)
}

func (p *pipe) writeLine(data []byte) error {
	if data == nil {
		return nil
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err := p.out.Write(append(data, '\n'))
	return err
}

func (p *pipe) Close() error {
	p.close()
	return nil
}

func (*pipe) SessionID() string { return "" }
