export function endWith(make: () => Disposable): void {
  using _resource = make();
}
