export const ABILITY_NAME = /^[\w.-]{1,64}$/;
export const TOOL_NAME = /^[a-z0-9_]{1,128}$/;

/** Splits an identifier in any case style: "addToCart" and "add_to_cart" both give "add to cart". */
export const toLowercaseWords = (identifier: string): string =>
  identifier
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[_.\s-]+/g, ' ')
    .trim()
    .toLowerCase();

/** Converts an identifier to sentence case: "addToCart" gives "Add to cart". */
export const formatLabel = (identifier: string): string =>
  toLowercaseWords(identifier).replace(/^./, (initial) => initial.toUpperCase()) || identifier;

/** The display name of a tool: its title, or else its name in sentence case. */
export const getToolLabel = ({ name, title }: { name: string; title?: string }): string =>
  title || formatLabel(name);

/** Converts `text` to the characters of `TOOL_NAME`: "getHTTPStatus" gives "get_http_status". Can return "". */
export const toSnakeCase = (text: string): string =>
  toLowercaseWords(
    text
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .replace(/([A-Z]+)([A-Z][a-z]{2})/g, '$1 $2'),
  )
    .match(/[a-z\d]+/g)
    ?.join('_') ?? '';
