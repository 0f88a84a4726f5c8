/** Replaces the header and main content with a fresh copy. It never rejects, since the change itself has succeeded. */
export async function refreshPage(): Promise<void> {
  const pageHtml = await fetch(location.href)
    .then((response) => response.text())
    .catch(() => '');
  const newDocument = new DOMParser().parseFromString(pageHtml, 'text/html');
  const focusedElement = document.activeElement;
  for (const selector of ['header', 'main']) {
    const element = newDocument.querySelector(selector);
    if (element) document.querySelector(selector)?.replaceWith(element);
  }
  if (focusedElement?.id && !focusedElement.isConnected) document.getElementById(focusedElement.id)?.focus();
}
