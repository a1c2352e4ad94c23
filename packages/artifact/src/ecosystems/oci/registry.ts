import { PlugproofError, sha256, systemCode } from '@plugproof/core';
import { type ImageReference, isImageDigest, registryHost } from '@plugproof/core/internal';
import type { ArtifactContext } from '../../types.ts';
import { type Bytes, readDocument } from './bytes.ts';
import { findCredentials } from './credentials.ts';
import { isLoopback, type Question, type Reply, request } from './http.ts';
import { answerChallenge } from './login.ts';
import { type Blobs, type Description, describe, MANIFEST_TYPES } from './manifest.ts';
import type { Origin } from './origin.ts';

const accept = MANIFEST_TYPES.join(', ');

/** One repository of a registry, through the pull half of the OCI distribution specification. */
export class Repository implements Origin, Blobs {
  readonly #image: ImageReference;
  readonly #io: ArtifactContext;
  #registry: URL;
  #authorization?: string;
  #hasLogin = false;

  constructor(image: ImageReference, io: ArtifactContext) {
    this.#image = image;
    this.#io = io;
    this.#registry = new URL(`https://${registryHost(image.registry)}`);
  }

  /** The digest that a tag stands for now. Docker Hub counts a GET as a pull, and a HEAD as none. */
  async digestOf(tag: string): Promise<string> {
    const head = await this.#ask(`manifests/${tag}`, { method: 'HEAD', accept });
    head.discard();
    const digest = head.headers.get('docker-content-digest') ?? '';
    if (head.status === 200 && isImageDigest(digest)) return digest;
    return `sha256:${sha256(await readDocument(this.manifest(tag), 'the manifest'))}`;
  }

  describe(digest: string): Promise<Description> {
    return describe(this, digest);
  }

  manifest(reference: string): Bytes {
    return this.#download(`manifests/${reference}`, { accept });
  }

  blob(digest: string): Bytes {
    return this.#download(`blobs/${digest}`, {});
  }

  close(): void {}

  async *#download(path: string, question: Question): Bytes {
    const reply = await this.#ask(path, question);
    if (reply.status !== 200) {
      reply.discard();
      throw this.#refusal(reply, path);
    }
    yield* reply.body;
  }

  /** A token may run out between two layers, so any request may be challenged. */
  async #ask(path: string, question: Question): Promise<Reply> {
    const reply = await this.#send(path, question);
    // A host that we were redirected to gets no login, whatever it asks for.
    if (reply.status !== 401 || reply.url.origin !== this.#registry.origin) return reply;
    reply.discard();
    const credentials = await findCredentials(this.#image, this.#io);
    const login = { image: this.#image, registry: this.#registry, credentials };
    this.#hasLogin = credentials !== undefined;
    this.#authorization = await answerChallenge(reply.headers.get('www-authenticate') ?? '', login, this.#io);
    return this.#authorization ? this.#send(path, question) : reply;
  }

  async #send(path: string, question: Question): Promise<Reply> {
    const registry = this.#registry;
    const url = new URL(`/v2/${this.#image.path}/${path}`, registry);
    try {
      return await request(url, { ...question, authorization: this.#authorization }, registry, this.#io);
    } catch (error) {
      // As for Docker, a registry on this machine need not speak TLS. One with a bad certificate gets no second try.
      const code = systemCode((error as Error).cause) ?? '';
      const lacksTls = /^(?:ERR_SSL_|EPROTO$|ECONNRESET$)/.test(code) || (code === 'ECONNREFUSED' && !registry.port);
      if (registry.protocol === 'http:' || !isLoopback(registry) || !lacksTls) throw error;
      this.#registry = new URL(`http://${this.#image.registry}`);
      return this.#send(path, question);
    }
  }

  #refusal({ status, url }: Reply, path: string): PlugproofError {
    const { registry } = this.#image;
    if (url.origin !== this.#registry.origin)
      return new PlugproofError('unavailable', `${url.host} answered ${status}`);
    const hint = 'For an image that was built on this machine, docker save it and gate oci:./FILE.tar';
    if (status === 404 && path.startsWith('manifests/'))
      return new PlugproofError('no-target', `${registry} has no such image`, { hint });
    // Registries give this answer also for a repository that does not exist.
    if (status === 401 || status === 403) {
      const reason = this.#hasLogin ? 'your login does not give access to it' : 'it needs a login';
      return new PlugproofError('unavailable', `${registry} has no such image, or ${reason}`, {
        hint: `To log in: docker login ${registry}. ${hint}`,
      });
    }
    const meaning = status === 429 ? ': too many pulls for now' : '';
    return new PlugproofError('unavailable', `${registry} answered ${status}${meaning}`);
  }
}
