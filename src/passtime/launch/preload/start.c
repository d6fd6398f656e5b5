int passtime_preloaded;
