// The service writes program.js from its own tables, in server/routes/program_facts.cc.

export type Angles = { azimuth: number, elevation: number };

/** Each model format's extensions, in lower case and with the dot. */
export const FORMATS: Record<string, string[]>;
/** The buffers whose NAME.png is a picture to look at. */
export const BUFFERS: string[];
/** Of an orbit camera, in degrees. */
export const DEFAULT_ANGLES: Angles;
