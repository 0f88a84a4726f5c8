import type { Pair } from '../../../tool-runtime/http/template/pairs.ts';
import { CurlError, type AddNote } from './notes.ts';

const parseOptionList = (list: string): string[] => list.trim().split(/\s+/);

/** In each list, `name=` takes a value, and `name/x` has the short form `-x`. */
const REQUEST_OPTIONS = parseOptionList(`
  request/X= header/H= data/d= data-ascii= data-binary= data-raw= data-urlencode= json= form/F= form-string=
  user/u= oauth2-bearer= cookie/b= user-agent/A= referer/e= range/r= upload-file/T= url= url-query= get/G head/I
  globoff/g next/:`);

/** They change how curl reports, waits or negotiates, and not the request. */
const NEUTRAL_OPTIONS = parseOptionList(`
  silent/s show-error/S verbose/v include/i show-headers location/L fail/f fail-with-body fail-early compressed
  progress-bar/# no-progress-meter no-buffer/N no-keepalive disable/q basic ipv4/4 ipv6/6 http1.0/0 http1.1 http2
  http3 tlsv1/1 tlsv1.2 tlsv1.3 remote-name/O remote-header-name/J create-dirs output/o= output-dir= write-out/w=
  dump-header/D= cookie-jar/c= stderr= trace= trace-ascii= max-time/m= connect-timeout= max-redirs= max-filesize=
  limit-rate= speed-limit/Y= speed-time/y= keepalive-time= retry= retry-delay= retry-max-time= retry-all-errors
  retry-connrefused proto= proto-redir= etag-save= noproxy=`);

/** Any unlisted option is unsupported too. These are listed so that their values are not taken for the URL. */
const UNSUPPORTED_OPTIONS = parseOptionList(`
  insecure/k netrc/n cert/E= cert-type= key= key-type= pass= cacert= capath= crlfile= ciphers= curves= tls-max=
  pinnedpubkey= config/K= netrc-file= aws-sigv4= proxy/x= proxy-user/U= proxy-header= proxy-cacert= proxy-cert=
  proxy-key= preproxy= socks4= socks5= socks5-hostname= resolve= connect-to= interface= local-port= dns-servers=
  doh-url= unix-socket= abstract-unix-socket= request-target= continue-at/C= time-cond/z= etag-compare= alt-svc=
  hsts= proto-default= expect100-timeout= variable= expand-url= expand-data= expand-json= expand-header=`);

interface OptionDefinition {
  name: string;
  hasValue: boolean;
  isSupported: boolean;
}

const OPTIONS_BY_FLAG = new Map(
  [...REQUEST_OPTIONS, ...NEUTRAL_OPTIONS, ...UNSUPPORTED_OPTIONS].flatMap((entry) => {
    const [name = '', letter] = entry.replace(/=$/, '').split('/');
    const definition = {
      name,
      hasValue: entry.endsWith('='),
      isSupported: !UNSUPPORTED_OPTIONS.includes(entry),
    };
    const flags = letter ? [`--${name}`, `-${letter}`] : [`--${name}`];
    return flags.map((flag): [string, OptionDefinition] => [flag, definition]);
  }),
);

export const getOptionValues = (options: Pair[], optionName: string): string[] =>
  options.filter(([name]) => name === optionName).map(([, value]) => value);

export const hasOption = (options: Pair[], optionName: string): boolean =>
  options.some(([name]) => name === optionName);

/** The second item is undefined if `text` has no `separator`. */
export function splitOnce(text: string, separator: string): [before: string, after?: string] {
  const index = text.indexOf(separator);
  return index < 0 ? [text] : [text.slice(0, index), text.slice(index + separator.length)];
}

/** Returns each option of the first request under its long name, in order. A positional argument is a `url`. */
export function parseOptions(args: string[], addNote: AddNote): Pair[] {
  const options: Pair[] = [];
  const remainingArgs = [...args];

  /** Returns whether the option takes a value. */
  function addOption(flag: string, inlineValue?: string): boolean {
    const definition = OPTIONS_BY_FLAG.get(flag);
    const value = definition?.hasValue ? (inlineValue ?? remainingArgs.shift()) : '';
    if (value === undefined) throw new CurlError('missing-value', flag);
    if (definition?.isSupported) options.push([definition.name, value]);
    else addNote('unsupported-option', flag);
    return !!definition?.hasValue;
  }

  while (remainingArgs.length && !hasOption(options, 'next')) {
    const arg = remainingArgs.shift()!;
    if (arg === '--') options.push(...remainingArgs.splice(0).map((url): Pair => ['url', url]));
    else if (arg.startsWith('--')) addOption(...splitOnce(arg, '='));
    else if (!arg.startsWith('-')) options.push(['url', arg]);
    else
      for (let index = 1; index < arg.length; index++)
        if (addOption(`-${arg[index]}`, arg.slice(index + 1) || undefined)) break;
  }
  if (remainingArgs.length) addNote('extra-request');
  return options;
}
