// Command s3 runs a script over a folder of an S3 bucket, and stores the changes if the
// script succeeds. It shows how four methods make a file system of an object store.
//
//	s3 https://s3.amazonaws.com BUCKET FOLDER SCRIPT
//
// The credentials come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/url"
	"os"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/vfs"
)

// bucket is a vfs.Store.
type bucket struct {
	client *minio.Client
	name   string
}

func openBucket(endpoint, name string, keys *credentials.Credentials) (bucket, error) {
	server, err := url.Parse(endpoint)
	if err != nil {
		return bucket{}, err
	}
	client, err := minio.New(server.Host, &minio.Options{Creds: keys, Secure: server.Scheme == "https"})
	return bucket{client, name}, err
}

func (b bucket) Get(ctx context.Context, key string) ([]byte, error) {
	object, err := b.client.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = object.Close() }() // it was only read
	data, err := io.ReadAll(object)
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fs.ErrNotExist
	}
	return data, err
}

func (b bucket) Put(ctx context.Context, key string, data []byte) error {
	// Some servers refuse the streamed signature of an empty object.
	opts := minio.PutObjectOptions{DisableContentSha256: len(data) == 0}
	_, err := b.client.PutObject(ctx, b.name, key, bytes.NewReader(data), int64(len(data)), opts)
	return err
}

func (b bucket) Delete(ctx context.Context, key string) error {
	return b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{})
}

func (b bucket) List(ctx context.Context, prefix string) (objects []vfs.Object, _ error) {
	for o := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if o.Err != nil {
			return nil, o.Err
		}
		objects = append(objects, vfs.Object{Key: o.Key, Size: o.Size, ModTime: o.LastModified, Version: o.ETag})
	}
	return objects, ctx.Err()
}

// run runs a script in an overlay on the folder, and applies the result if the status is 0.
func run(ctx context.Context, store vfs.Store, folder, script string) (vbash.Result, error) {
	remote := vfs.FromStore(store, folder)
	files, err := vfs.NewMounts(vbash.NewFS(), vfs.Mount{Path: "/work", FS: vfs.NewOverlay(remote)})
	if err != nil {
		return vbash.Result{}, err
	}
	sandbox, err := vbash.New(vbash.Config{FS: files, Dir: "/work"})
	if err != nil {
		return vbash.Result{}, err
	}
	result, err := sandbox.Exec(ctx, script)
	if err == nil && result.ExitCode == 0 {
		_, err = sandbox.Apply(ctx, "/work", remote, vfs.ApplyOptions{})
	}
	return result, err
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 5 {
		log.Fatal("usage: s3 ENDPOINT BUCKET FOLDER SCRIPT")
	}
	store, err := openBucket(os.Args[1], os.Args[2], credentials.NewEnvAWS())
	if err != nil {
		log.Fatal(err)
	}
	result, err := run(context.Background(), store, os.Args[3], os.Args[4])
	fmt.Print(result.Stdout)
	fmt.Fprint(os.Stderr, result.Stderr)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(result.ExitCode)
}
