package bucket

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// firstRegion is tried when none is given. A bucket that is elsewhere says where.
	firstRegion = "us-east-1"
	// emptyBodyHash is the SHA-256 of nothing.
	emptyBodyHash = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	maxErrorBytes = 64 << 10
)

// client makes the one kind of request that an attachment needs: GET. A whole S3 library would add
// a seventh to the start of every exec, whether or not the workspace has a bucket.
type client struct {
	http *http.Client
	// endpoint is nil for AWS.
	endpoint *url.URL
	bucket   string
	keys     aws.Credentials
	region   atomic.Pointer[string]
	// answerTimeout bounds each silence, before an answer or within it.
	answerTimeout time.Duration
	retrier       Retrier
}

func newClient(access Access, bucket string, answerTimeout, retryWindow time.Duration) (*client, error) {
	endpoint, region, err := access.Server()
	if err != nil {
		return nil, err
	}
	c := &client{endpoint: endpoint, bucket: bucket, keys: aws.Credentials{
		AccessKeyID: access.AccessKeyID, SecretAccessKey: access.SecretAccessKey, SessionToken: access.SessionToken,
	}}
	c.answerTimeout = answerTimeout
	c.retrier = Retrier{Window: retryWindow, Retryable: isRetryable}
	c.region.Store(new(cmp.Or(region, firstRegion)))
	c.http = &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: answerTimeout}).DialContext,
			TLSHandshakeTimeout: answerTimeout, ResponseHeaderTimeout: answerTimeout,
			MaxIdleConnsPerHost: 2 * maxReadAhead, IdleConnTimeout: time.Minute, DisableCompression: true,
		},
	}
	return c, nil
}

// refusal is an answer that is no success.
type refusal struct {
	status                int
	Code, Message, Region string
	// These say where an archived object is.
	StorageClass, AccessTier string
}

func (r *refusal) Error() string { return cmp.Or(r.Message, http.StatusText(r.status)) }

func isRetryable(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return IsRetryableAnswer(refused.status, refused.Code)
	}
	if _, explained := errors.AsType[*sqlfs.Failure](err); explained {
		return false
	}
	return IsRetryableNetworkError(err)
}

// get asks for a key, or with none for the bucket. It follows the bucket to its region.
func (c *client) get(ctx context.Context, key string, query url.Values, header http.Header) (*http.Response, error) {
	region := *c.region.Load()
	response, err := c.send(ctx, c.address(region, key, query), region, header)
	refused, ok := errors.AsType[*refusal](err)
	if !ok || refused.Region == region || !isName(refused.Region, "-") || c.endpoint != nil && isR2(c.endpoint) {
		return response, err
	}
	c.region.Store(&refused.Region)
	return c.send(ctx, c.address(refused.Region, key, query), refused.Region, header)
}

func (c *client) address(region, key string, query url.Values) string {
	server, path := url.URL{Scheme: "https", Host: "s3." + region + ".amazonaws.com"}, "/"+c.bucket+"/"+key
	if c.endpoint != nil {
		server = *c.endpoint
	} else if isName(c.bucket, "-") && c.bucket == strings.ToLower(c.bucket) { // it can be part of a host's name
		server.Host, path = c.bucket+"."+server.Host, "/"+key
	}
	server.Path, server.RawPath = path, httpbinding.EscapePath(path, false)
	server.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return server.String()
}

func (c *client) send(ctx context.Context, address, region string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if c.keys.HasKeys() {
		request.Header.Set("X-Amz-Content-Sha256", emptyBodyHash)
		escapedAlready := func(options *signer.SignerOptions) { options.DisableURIPathEscaping = true }
		err := signer.NewSigner(escapedAlready).SignHTTP(ctx, c.keys, request, emptyBodyHash, "s3", region, time.Now())
		if err != nil {
			return nil, err
		}
	}
	// These are left unsigned, since a proxy such as Cloudflare's rewrites Accept-Encoding.
	maps.Copy(request.Header, header)
	response, err := c.do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	return nil, readRefusal(response)
}

// readRefusal returns a [*refusal], unless the connection breaks before the reason has arrived.
func readRefusal(response *http.Response) error {
	text, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	if err != nil {
		return err
	}
	var body io.Reader = bytes.NewReader(text)
	if response.Header.Get("Content-Encoding") == "gzip" {
		if decompressed, err := gzip.NewReader(body); err == nil {
			body = io.LimitReader(decompressed, maxErrorBytes)
		}
	}
	refused := &refusal{status: response.StatusCode, Region: response.Header.Get("X-Amz-Bucket-Region")}
	_ = xml.NewDecoder(body).Decode(refused) // the status alone will do
	return refused
}

func (c *client) do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	response, err := c.http.Do(request.WithContext(ctx))
	if err != nil {
		cancel(nil)
		return nil, err
	}
	response.Body = &watchedBody{
		body: response.Body, cancel: cancel, timeout: c.answerTimeout,
		silence: time.AfterFunc(c.answerTimeout, func() { cancel(context.DeadlineExceeded) }),
	}
	return response, nil
}

// watchedBody fails when the server goes silent, soon enough for another request to take over.
type watchedBody struct {
	body    io.ReadCloser
	cancel  context.CancelCauseFunc
	timeout time.Duration
	silence *time.Timer
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.silence.Reset(b.timeout)
	return b.body.Read(p)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	b.silence.Stop()
	return b.body.Close()
}

// isName reports whether text is made of ASCII letters, digits and the given punctuation.
func isName(text, punctuation string) bool {
	const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return text != "" && strings.Trim(text, alphanumerics+punctuation) == ""
}
