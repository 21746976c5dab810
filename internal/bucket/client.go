package bucket

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

const (
	attempts   = 2
	retryPause = 200 * time.Millisecond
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
}

func newClient(access Access, bucket string, answerTimeout time.Duration) (*client, error) {
	endpoint, region, err := access.Server()
	if err != nil {
		return nil, err
	}
	c := &client{endpoint: endpoint, bucket: bucket, keys: aws.Credentials{
		AccessKeyID: access.AccessKeyID, SecretAccessKey: access.SecretAccessKey, SessionToken: access.SessionToken,
	}}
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
}

func (r *refusal) Error() string { return cmp.Or(r.Message, http.StatusText(r.status)) }

// get asks for a key, or with none for the bucket. It follows the bucket to its region, and tries
// again after a failure that may pass.
func (c *client) get(ctx context.Context, key string, query url.Values, header http.Header) (*http.Response, error) {
	for attempt, moved := 1, false; ; {
		region := *c.region.Load()
		response, err := c.send(ctx, c.address(region, key, query), region, header)
		refused, _ := errors.AsType[*refusal](err)
		switch {
		case refused != nil && !moved && refused.Region != region && isName(refused.Region, "-"):
			moved = true
			c.region.Store(&refused.Region)
		case err == nil || attempt == attempts || ctx.Err() != nil ||
			refused != nil && refused.status < 500 && refused.status != http.StatusTooManyRequests:
			return response, err
		default:
			attempt++
			time.Sleep(retryPause)
		}
	}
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
	if header != nil {
		request.Header = header.Clone()
	}
	if c.keys.HasKeys() {
		request.Header.Set("X-Amz-Content-Sha256", emptyBodyHash)
		escapedAlready := func(options *signer.SignerOptions) { options.DisableURIPathEscaping = true }
		err := signer.NewSigner(escapedAlready).SignHTTP(ctx, c.keys, request, emptyBodyHash, "s3", region, time.Now())
		if err != nil {
			return nil, err
		}
	}
	response, err := c.http.Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	refused := &refusal{status: response.StatusCode, Region: response.Header.Get("X-Amz-Bucket-Region")}
	_ = xml.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(refused) // the status alone will do
	return nil, refused
}

// isName reports whether text is made of ASCII letters, digits and the given punctuation.
func isName(text, punctuation string) bool {
	const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return text != "" && strings.Trim(text, alphanumerics+punctuation) == ""
}
