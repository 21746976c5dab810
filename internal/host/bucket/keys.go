package bucket

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"slices"
	"time"
)

// maxPageBytes is far more than a page's thousand keys take.
const maxPageBytes = 16 << 20

// keyInfo is an object, or a common prefix, whose Key ends in a slash.
type keyInfo struct {
	Key, ETag    string
	Size         int64
	LastModified time.Time
}

// keyPage is an answer to ListObjectsV2.
type keyPage struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	Contents              []keyInfo
	CommonPrefixes        []struct{ Prefix string }
	EncodingType          string
	IsTruncated           bool
	NextContinuationToken string
}

// eachKey calls visit with all that lies directly below a prefix.
func (t *transfer) eachKey(prefix string, visit func(keyInfo)) error {
	// XML cannot carry every key, so they are asked for encoded.
	query := url.Values{"list-type": {"2"}, "prefix": {prefix}, "delimiter": {"/"}, "encoding-type": {"url"}}
	for {
		var page keyPage
		err := t.retry(func() (advanced bool, err error) {
			page, err = t.client.page(t.ctx, query)
			return false, err
		})
		if err != nil {
			return err
		}
		for _, common := range page.CommonPrefixes {
			page.Contents = append(page.Contents, keyInfo{Key: common.Prefix})
		}
		for _, found := range page.Contents {
			if page.EncodingType == "url" {
				if found.Key, err = url.QueryUnescape(found.Key); err != nil {
					return err
				}
			}
			t.progressed()
			visit(found)
		}
		if !page.IsTruncated {
			return nil
		}
		if slices.Contains([]string{"", query.Get("continuation-token")}, page.NextContinuationToken) {
			return errors.New("its listing is truncated, and has no continuation token")
		}
		query.Set("continuation-token", page.NextContinuationToken)
	}
}

func (c *client) page(ctx context.Context, query url.Values) (page keyPage, err error) {
	response, err := c.get(ctx, "", query, nil)
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	err = xml.NewDecoder(io.LimitReader(response.Body, maxPageBytes)).Decode(&page)
	return page, err
}
