export const REDIRECTED_TO_PAGE_MESSAGE = 'The request was redirected to a web page, such as a sign-in form.';

/** Whether `status` means that a gateway lost its upstream API, which may still have processed the request. */
export const isGatewayFailure = (status: number): boolean =>
  status === 502 || status === 504 || status >= 520;

/** Whether `status` means that the API refused the request. After a timeout or a 5xx, it may have done part of it. */
export const isRefusal = (status: number): boolean => status >= 400 && status < 500 && status !== 408;

export const isSafeMethod = (method: string): boolean => /^(GET|HEAD|OPTIONS|QUERY)$/.test(method);
