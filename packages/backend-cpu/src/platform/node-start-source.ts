// Generated from node-start.ts by `pnpm worker-source`. Do not edit it.
export const NODE_START_SOURCE: string =
  "(function(){function e(e,{systemLibrary:t,entry:n,types:r}){return e.load(t),e.decode(BigInt(n),e.proto(`void`,r))}return function(t,n){let{data:r,state:i}=t(`node:worker_threads`).workerData,a;if(Atomics.compareExchange(i,0,0,1)===0){try{a=r.connection&&e(t(r.connection.addon),r.connection)}finally{Atomics.store(i,0,2),Atomics.notify(i,0)}n(r,a)}}})()";
