import { html } from 'hono/html';
import { formatPrice, type Product } from '../store/catalog.ts';
import { SUGGESTED_PROMPTS } from '../store/products.ts';
import type { View } from './layout.ts';
import { renderProductImage } from './product-images.ts';

const renderAddButton = ({ id, name, stock }: Product, className = '') =>
  stock
    ? html`<button id="add-${id}" class="${className}" data-add="${name}" aria-label="Add to cart: ${name}">
        Add to cart
      </button>`
    : html`<button disabled>Sold out</button>`;

const renderProductCard = (product: Product) =>
  html`<li>
    <a href="/products/${product.id}">
      ${renderProductImage(product.id)}
      <h2>${product.name}</h2>
    </a>
    <span class="muted">${formatPrice(product.priceCents)}</span>
    ${renderAddButton(product)}
  </li>`;

export const renderHomePage = (products: Product[]): View => ({
  title: 'Shop',
  content: html`<section class="hero">
      <h1>Pots for every day.</h1>
      <p class="muted">Thrown, glazed and fired in small batches. Look around, or ask the assistant:</p>
      <div class="prompts">
        ${SUGGESTED_PROMPTS.map((text) => html`<button data-ask="${text}">“${text}”</button>`)}
      </div>
    </section>
    <ul class="products">
      ${products.map(renderProductCard)}
    </ul>`,
});

export const renderProductPage = (product: Product): View => ({
  title: product.name,
  content: html`<article class="product">
    ${renderProductImage(product.id)}
    <div>
      <h1>${product.name}</h1>
      <p class="price">${formatPrice(product.priceCents)}</p>
      <p>${product.description}</p>
      <p class="muted">${product.stock} in stock</p>
      ${renderAddButton(product, 'primary')}
    </div>
  </article>`,
});
