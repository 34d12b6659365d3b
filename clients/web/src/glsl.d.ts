// The build imports shaders as text.
declare module '*.glsl' {
  const source: string;
  export default source;
}
