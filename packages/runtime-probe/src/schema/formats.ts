export const hasScheme = (text: string): boolean => /^[a-z][a-z0-9+.-]*:/i.test(text);

const BAD_ESCAPE = /%(?![0-9a-f]{2})/i;
const EXPRESSION = /\{[+#./;?&=,!@|]?[\w%][\w%.,:*]*\}/g;

/** Each searches for what is wrong instead of matching the whole, so that megabytes of base64 cannot overflow it. */
export const FORMATS = {
  uri: (text: string) => hasScheme(text) && !/[^\w\-.~!$&'()*+,;=:@/?#[\]%]/.test(text) && !BAD_ESCAPE.test(text),
  'uri-template': (text: string) =>
    !/[\x00-\x20"'<>\\^`{|}]/.test(text.replace(EXPRESSION, '')) && !BAD_ESCAPE.test(text),
  byte(text: string) {
    const joined = text.replace(/[\r\n]/g, '');
    return joined.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(joined.replace(/==?$/, ''));
  },
};
