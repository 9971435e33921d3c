/** The gRPC codes that pages branch on. */
export const Code = { NotFound: 5, PermissionDenied: 7, Unavailable: 14, Unauthenticated: 16 } as const;

/** A refusal by the server or a proxy. The status is 0 if nothing answered. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code?: number,
  ) {
    super(message);
  }
}

export interface Fault {
  message?: string;
  code?: number;
  grpc_code?: number;
  http_code?: number;
}

export const unreachable = () => new ApiError('The server cannot be reached.', 0);

/** Reads a refusal: of a call, of a stream that had not begun, or a proxy's own page. */
export function refusal(status: number, body: string): ApiError {
  let fault: Fault = {};
  try {
    const parsed = JSON.parse(body.replace(/^data: /, '')) as Fault & { error?: string | Fault };
    fault = typeof parsed.error === 'object' ? parsed.error : parsed;
  } catch {
    // A proxy's page says no more than its status.
  }
  return new ApiError(
    fault.message ?? `The server answered with status ${status}.`,
    status,
    fault.code ?? fault.grpc_code,
  );
}

/** Whether nothing answered, or only a proxy that is in trouble. The server's own refusals have a code. */
export const isCutOff = (error: unknown) =>
  error instanceof ApiError &&
  error.code === undefined &&
  ([0, 408, 429].includes(error.status) || error.status >= 500);

/** Whether waiting may mend it. */
export const isTransient = (error: unknown) =>
  isCutOff(error) || (error instanceof ApiError && [503, 504].includes(error.status));

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
