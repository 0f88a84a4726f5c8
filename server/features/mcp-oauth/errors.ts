import { ApiError } from '../../platform/errors.ts';

export const createAuthorizationError = (message: string): ApiError =>
  new ApiError(409, 'authorization_failed', message);
