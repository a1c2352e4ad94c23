import { isObject, type JsonObject, type Place, toPointer } from '@plugproof/core';
import type { Located } from './model.ts';

/** A value in a parsed document that knows its place. An absent value is a Field too, so reads can be chained. */
export class Field {
  constructor(
    readonly value: unknown,
    readonly file: string,
    readonly pointer = '',
    /** The key or index that it has in its parent. */
    readonly name = '',
  ) {}

  get at(): Place {
    return { file: this.file, pointer: this.pointer };
  }

  get keyAt(): Place {
    return { file: this.file, pointer: this.pointer, key: true };
  }

  get present(): boolean {
    return this.value !== undefined;
  }

  get text(): string | undefined {
    return typeof this.value === 'string' ? this.value : undefined;
  }

  /** A string, number or boolean as text. Unlike `String(value)`, it cannot be made to throw by a key called `toString`. */
  get scalar(): string | undefined {
    return typeof this.value === 'object' || this.value === undefined ? undefined : String(this.value);
  }

  get located(): Located<string> | undefined {
    return typeof this.value === 'string' ? { value: this.value, at: this.at } : undefined;
  }

  get object(): JsonObject | undefined {
    return isObject(this.value) ? this.value : undefined;
  }

  /** A member, or with several keys a member of a member. */
  get(key: string, ...deeper: readonly string[]): Field {
    const member = this.child(
      key,
      isObject(this.value) && Object.hasOwn(this.value, key) ? this.value[key] : undefined,
    );
    return deeper.reduce((field, name) => field.get(name), member);
  }

  /** An object's members; none for anything else. */
  members(): Field[] {
    return Object.entries(this.object ?? {}).map(([key, value]) => this.child(key, value));
  }

  /** A list's items; none for anything else. */
  items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((value, index) => this.child(String(index), value)) : [];
  }

  /** The strings among a list's items. */
  texts(): string[] {
    return this.items().flatMap(({ text }) => text ?? []);
  }

  /** For a key that takes one value or a list of them. */
  oneOrMany(): Field[] {
    if (Array.isArray(this.value)) return this.items();
    return this.value === undefined || this.value === null ? [] : [this];
  }

  private child(key: string, value: unknown): Field {
    return new Field(value, this.file, this.pointer + toPointer(key), key);
  }
}
