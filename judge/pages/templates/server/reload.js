// For a page that tells of work under way, and has nothing to type into.
setTimeout(() => location.reload(), 3000);
