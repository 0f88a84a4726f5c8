/** The initial catalog. The HTTP API and the page's abilities both build their schemas from these names. */
export const PRODUCTS = [
  {
    id: 'blue-mug',
    name: 'Blue mug',
    priceCents: 1800,
    stock: 24,
    description: 'A 350 ml stoneware mug, dipped in cobalt glaze. Safe in the dishwasher and the microwave.',
  },
  {
    id: 'white-mug',
    name: 'White mug',
    priceCents: 1600,
    stock: 12,
    description: 'A 350 ml stoneware mug in speckled white, with a bare clay foot.',
  },
  {
    id: 'green-teapot',
    name: 'Green teapot',
    priceCents: 5400,
    stock: 3,
    description: 'Holds four cups and pours without a drip. The strainer is built into the spout.',
  },
  {
    id: 'serving-bowl',
    name: 'Serving bowl',
    priceCents: 3800,
    stock: 9,
    description: 'A wide 26 cm bowl in ochre, for salads, fruit or a great deal of pasta.',
  },
  {
    id: 'tall-vase',
    name: 'Tall vase',
    priceCents: 4200,
    stock: 6,
    description: 'Terracotta outside and glazed inside, 28 cm tall, and heavy enough for branches.',
  },
  {
    id: 'milk-jug',
    name: 'Milk jug',
    priceCents: 2400,
    stock: 15,
    description: 'A 500 ml jug in rose glaze, with a pinched lip.',
  },
  {
    id: 'herb-planter',
    name: 'Herb planter',
    priceCents: 2800,
    stock: 8,
    description: 'A 14 cm pot with a drainage hole and a saucer. The plant is not included.',
  },
  {
    id: 'dinner-plate',
    name: 'Dinner plate',
    priceCents: 2200,
    stock: 0,
    description: 'A 27 cm plate with a slate rim. The next batch is in the kiln.',
  },
] as const;

export type ProductId = (typeof PRODUCTS)[number]['id'];

export const PRODUCT_NAMES = PRODUCTS.map((product) => product.name);
export const MAX_QUANTITY = 20;

/** Shown on the home page and in the chat. */
export const SUGGESTED_PROMPTS = ['Two blue mugs', 'Is the blue mug in stock?', 'Where is order 1042?'];
